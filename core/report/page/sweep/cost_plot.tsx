import type { VNode } from "preact";
import { dollars, someOf } from "../../../base/text.ts";
import type { ModelSummary } from "../../../sections/sweep/model_summary.ts";
import { shareOf } from "../parts/bars.tsx";
import { Card, Note } from "../parts/basics.tsx";
import type { Measure } from "./measures.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Each model at its cost and its score, numbered by rank, because names would overlap. */
export function CostPlot({ models, measure }: { models: readonly ModelSummary[]; measure: Measure }): VNode {
  const title = `${measure.title.replace(/^./, (first) => first.toUpperCase())} against cost`;
  const points = models.flatMap(({ model, cost_usd: cost, [measure.metric]: interval }, index) =>
    cost === null || !interval ? [] : [{ model, cost, interval, rank: index + 1 }]
  );
  if (points.length === 0) {
    return (
      <Card title={title}>
        <Note>No model's cost is known. Give the sweep a price list with --pricing.</Note>
      </Card>
    );
  }
  const axis = costAxis(points.map(({ cost }) => cost));
  const [lowest, highest] = measure.scale;
  const css = (share: number): string => `${100 * share}%`;
  const y = (value: number): string => css(shareOf(value, measure));
  const absent = models.filter(({ model }) => !points.some((point) => point.model === model));
  return (
    <Card title={title} hint={`per question${axis.isLog ? ", log scale" : ""}; the top left is best`}>
      <div class="scatter" role="img" aria-label={title}>
        {TICKS.map((tick) => (
          <span key={tick} class="y-tick" style={{ bottom: css(tick) }}>
            <span>{measure.text(lowest + tick * (highest - lowest))}</span>
          </span>
        ))}
        {axis.ticks.map((tick) => (
          <span key={tick} class="x-tick" style={{ left: css(axis.share(tick)) }}>${+tick.toPrecision(2)}</span>
        ))}
        {points.toReversed().map(({ model, cost, interval: { mean, low, high }, rank }) => (
          <span key={model} class="model" style={{ left: css(axis.share(cost)), "--low": y(low), "--high": y(high) }}>
            <span class="rank" style={{ bottom: y(mean) }} title={`${model}: ${measure.text(mean)}, ${dollars(cost)}`}>
              {rank}
            </span>
          </span>
        ))}
      </div>
      <p class="legend">
        {points.map(({ model, rank }) => (
          <span key={model}>
            <span class="rank">{rank}</span>
            {model}
          </span>
        ))}
      </p>
      {absent.length > 0 && <Note>No cost or no {measure.title}: {someOf(absent.map(({ model }) => model))}</Note>}
    </Card>
  );
}

/** Prices of models often differ a hundredfold, and then only a log scale keeps the cheap ones apart. */
function costAxis(costs: readonly number[]): { isLog: boolean; ticks: number[]; share(cost: number): number } {
  const least = Math.min(...costs), most = Math.max(...costs) || 1;
  if (least > 0 && most > 10 * least) {
    const from = Math.floor(Math.log10(least)), decades = Math.ceil(Math.log10(most)) - from;
    const ticks = Array.from({ length: decades + 1 }, (_, index) => 10 ** (from + index));
    return { isLog: true, ticks, share: (cost) => (Math.log10(cost) - from) / decades };
  }
  const unit = 10 ** Math.floor(Math.log10(most)), end = unit * Math.ceil(most / unit);
  return { isLog: false, ticks: [0, end / 2, end], share: (cost) => cost / end };
}
