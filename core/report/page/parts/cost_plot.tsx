import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { amountText, decimal, someOf } from "../../../base/text.ts";
import { decidingBudget } from "../../../results/compare/budgets.ts";
import type { ComparisonResult } from "../../../results/compare/result.ts";
import type { ModelSummary } from "../../../results/runs/model_summary.ts";
import type { ProfileSummary } from "../../../results/runs/summary.ts";
import { shareOf } from "./bars.tsx";
import { Card, Note } from "./basics.tsx";
import { useMeasure } from "./fit.ts";
import { capitalised } from "./words.ts";
import { type Measure, measureOf, perThousand } from "./measures.ts";
import { sideSteps } from "./side_steps.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

type Scale = Omit<Measure, "metric">;

/** How the horizontal axis is worded. */
interface CostUnit {
  name: string;
  hint: string;
  text(cost: number): string;
  tick(cost: number): string;
}

const DOLLARS: CostUnit = {
  name: "cost",
  hint: "for 1,000 questions",
  text: perThousand,
  tick: (cost) => `$${Number((1000 * cost).toPrecision(2))}`,
};

interface Point {
  model: string;
  cost: number;
  interval: NonNullable<ModelSummary["score"]>;
  rank: number;
}

/** Each model at its cost and its score, numbered by rank, because names would overlap. */
export function CostPlot({ profile }: { profile: ProfileSummary }): VNode | null {
  const { models } = profile;
  const measure = measureOf(profile);
  if (!measure || models.length < 2) return null;
  const points = models.flatMap(({ model, cost_usd: cost, [measure.metric]: interval }, index) =>
    cost === null || !interval ? [] : [{ model, cost, interval, rank: index + 1 }]
  );
  if (points.length === 0) return null;
  const absent = models.filter(({ model }) => !points.some((point) => point.model === model));
  return (
    <RankedPlot points={points} measure={measure} unit={DOLLARS}>
      {absent.length > 0 && <Note>No cost or no {measure.title}: {someOf(absent.map(({ model }) => model))}</Note>}
    </RankedPlot>
  );
}

/** The configs at their score and the budget that decides which is cheapest. */
export function ConfigPlot({ comparison: { configs, metric } }: { comparison: ComparisonResult }): VNode | null {
  const budget = decidingBudget(configs, metric);
  if (!budget) return null;
  const { key, title, text } = budget;
  const points = configs.map((config) => ({ ...config, model: config.name, cost: config[key]! }));
  const unit = { name: title, hint: "for one query", text, tick: amountText };
  return <RankedPlot points={points} measure={{ title: metric, scale: [0, 1], text: decimal }} unit={unit} />;
}

interface PlotProps {
  points: Point[];
  measure: Scale;
  unit: CostUnit;
  children?: ComponentChildren;
}

function RankedPlot({ points, measure, unit, children }: PlotProps): VNode {
  const title = `${capitalised(measure.title)} against ${unit.name}`;
  const axis = costAxis(points.map(({ cost }) => cost));
  return (
    <Card title={title} hint={`${unit.hint}${axis.isLog ? ", log scale" : ""}; the top left is best`}>
      <Scatter title={title} points={points} axis={axis} measure={measure} unit={unit} />
      <p class="legend">
        {points.map(({ model, rank, cost }) => (
          <span key={model}>
            <span class="rank">{rank}</span>
            {model}, <b>{unit.text(cost)}</b>
          </span>
        ))}
      </p>
      {children}
    </Card>
  );
}

function Scatter(
  { title, points, axis, measure, unit }: PlotProps & { title: string; axis: CostAxis },
): VNode {
  const plot = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [height, setHeight] = useState(0);
  useMeasure(() => {
    setWidth(plot.current!.offsetWidth);
    setHeight(plot.current!.offsetHeight);
  });
  const [lowest, highest] = measure.scale;
  const css = (share: number): string => `${100 * share}%`;
  const y = (value: number): string => css(shareOf(value, measure));
  const steps = sideSteps(
    points.map(({ cost, interval }) => ({ x: width * axis.share(cost), y: height * shareOf(interval.mean, measure) })),
    width,
  );
  const mark = ({ model, cost, interval: { mean, low, high }, rank }: Point, index: number): VNode => (
    <span
      key={model}
      class="model"
      style={{
        left: css(axis.share(cost)),
        "--low": y(low),
        "--mean": y(mean),
        "--high": y(high),
        "--step": `${steps[index]}px`,
      }}
    >
      <span class="rank" title={`${model}: ${measure.text(mean)}, ${unit.text(cost)}`}>{rank}</span>
    </span>
  );
  return (
    <div class="scatter" role="img" aria-label={title} ref={plot}>
      {TICKS.map((tick) => (
        <span key={tick} class="y-tick" style={{ bottom: css(tick) }}>
          <span>{measure.text(lowest + tick * (highest - lowest))}</span>
        </span>
      ))}
      {axis.ticks.map((tick) => (
        <span key={tick} class="x-tick" style={{ left: css(axis.share(tick)) }}>
          {unit.tick(tick)}
        </span>
      ))}
      {points.map(mark)}
    </div>
  );
}

interface CostAxis {
  isLog: boolean;
  ticks: number[];
  share(cost: number): number;
}

/** Prices of models often differ a hundredfold, and then only a log scale keeps the cheap ones apart. */
function costAxis(costs: readonly number[]): CostAxis {
  const least = Math.min(...costs);
  const most = Math.max(...costs) || 1;
  if (least > 0 && most > 10 * least) {
    const from = Math.floor(Math.log10(least));
    const decades = Math.ceil(Math.log10(most)) - from;
    const ticks = Array.from({ length: decades + 1 }, (_, index) => 10 ** (from + index));
    return { isLog: true, ticks, share: (cost) => (Math.log10(cost) - from) / decades };
  }
  const unit = 10 ** Math.floor(Math.log10(most));
  const end = unit * Math.ceil(most / unit);
  return { isLog: false, ticks: [0, end / 2, end], share: (cost) => cost / end };
}
