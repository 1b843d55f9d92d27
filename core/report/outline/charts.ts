import { decimal } from "../../base/text.ts";
import { STAMPS } from "../../base/verdict.ts";
import { BUDGETS, decidingBudget } from "../../results/compare/budgets.ts";
import type { ComparisonResult } from "../../results/compare/result.ts";
import { type MetricInfo, UNIT_RANGE } from "../../scores/table.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import type { History, Track } from "../history/history.ts";
import { formatOf } from "../history/report.ts";
import { type Chart, shareOf } from "./model.ts";
interface Rival {
  name: string;
  cost: number | null | undefined;
  interval: Interval | null | undefined;
}

/** Each model or config at its cost and its score. They are numbered by rank, because names would overlap. */
export function costChart(
  rivals: Rival[],
  metric: Pick<MetricInfo, "name" | "range">,
  { title, text }: typeof BUDGETS[number] = BUDGETS[0],
): Chart[] {
  const costs = rivals.flatMap(({ cost, interval }) => interval ? cost ?? [] : []);
  if (costs.length < 2) return [];
  const ends = [Math.min(...costs), Math.max(...costs)];
  // Prices of models often differ a hundredfold, and then only a log scale keeps the cheap ones apart.
  const isLog = ends[0] > 0 && ends[1] > 10 * ends[0];
  const scaled = isLog ? Math.log : Number;
  const points = rivals.flatMap(({ name, cost, interval }, index) => {
    if (typeof cost !== "number" || !interval) return [];
    const [y, low, high] = [interval.mean, interval.low, interval.high].map((one) => shareOf(one, metric.range));
    const x = shareOf(scaled(cost), ends.map(scaled));
    return {
      x,
      y,
      interval: { low, high },
      label: String(index + 1),
      title: `${name}: ${decimal(interval.mean)}, ${text(cost)}`,
    };
  });
  const hint = `for one case${isLog ? ", log scale" : ""}; the top left is best`;
  return [{
    title: `${metric.name} against ${title}`,
    hint,
    across: ends.map(text),
    up: metric.range.map(String),
    points,
  }];
}

/** Each metric over the commits. The axis spans only its values, so that a slow decline shows. */
export function historyCharts({ commits }: History, { series, changes }: Track): Chart[] {
  return series.map(({ name, values, isBudget }) => {
    const format = formatOf(isBudget);
    const known = values.filter((value) => value !== null);
    const ends = [Math.min(...known), Math.max(...known)];
    const points = values.flatMap((value, at) =>
      value === null ? [] : {
        x: shareOf(at, [0, values.length - 1]),
        y: shareOf(value, ends),
        title: `${commits[at].label}: ${format(value)}`,
        tone: STAMPS[commits[at].status].tone,
        isMarked: changes[at] !== "",
      }
    );
    const hint = changes.some(Boolean) ? "dashed where the cases changed" : "";
    return {
      title: `${name} by commit`,
      hint,
      across: [commits[0].label, commits.at(-1)!.label],
      up: ends.map(format),
      points,
    };
  });
}

export function configChart({ configs, metric }: ComparisonResult): Chart[] {
  const budget = decidingBudget(configs, metric);
  const rivals = configs.map((one) => ({ ...one, cost: budget && one[budget.key] }));
  return costChart(rivals, { name: metric, range: UNIT_RANGE }, budget);
}
