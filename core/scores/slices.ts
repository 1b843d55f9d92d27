import * as z from "zod";
import { type Block, type Cell, figure, left, linked, right, table } from "../base/blocks.ts";
import { fixedText } from "../base/text.ts";
import type { GateTarget } from "./gates/settings.ts";
import { casesByTag, meanOver, type MetricInfo, type ScoreTable, UNIT_RANGE } from "./table.ts";

export const slice = z.object({
  section: z.string(),
  tag: z.string(),
  metric: z.string(),
  /** The run or model, where the section has several. */
  variant: z.string().optional(),
  /** The cases with the tag that have a value. */
  count: z.number(),
  value: z.number(),
});

export type Slice = z.infer<typeof slice>;

/** The main metrics and the gated ones, for each tag. A table that was cut short has none. */
export function slicesOf(table: ScoreTable, gates: readonly GateTarget[]): Slice[] {
  const byTag = table.isCut ? [] : [...casesByTag(table)].sort(([a], [b]) => a < b ? -1 : 1);
  if (byTag.length === 0) return [];
  const metrics = table.metrics.filter(({ name, isMain }) => isMain || gates.some(({ metric }) => metric === name));
  return metrics.flatMap(({ name: metric }) =>
    table.variants.flatMap((variant) => {
      const values = table.column(variant, metric);
      const which = table.variants.length > 1 ? { variant } : {};
      return byTag.map(([tag, positions]) => ({
        section: table.name,
        tag,
        metric,
        ...which,
        ...meanOver(table, variant, metric, values, positions),
      }));
    })
  ).filter(({ count }) => count > 0);
}

/** One section's slices, weakest tag first. With several variants there is a table for each metric. */
export function sliceBlocks(
  all: readonly Slice[],
  section: string,
  rangeOf: (metric: string) => MetricInfo["range"] = () => UNIT_RANGE,
): Block[] {
  const slices = all.filter((one) => one.section === section);
  const byTable = Map.groupBy(slices, ({ variant, metric }) => variant === undefined ? "tag" : `${metric} by tag`);
  return [...byTable].flatMap(([title, members]) => {
    const columnOf = ({ variant, metric }: Slice): string => variant ?? metric;
    const columns = [...new Set(members.map(columnOf))];
    const rows = [...Map.groupBy(members, ({ tag }) => tag).values()].sort((a, b) => a[0].value - b[0].value);
    const cell = (one: Slice | undefined): Cell =>
      one
        ? linked({ ...figure(one.value, fixedText), plot: { kind: "heat", scale: rangeOf(one.metric) } }, one)
        : figure(null);
    return table(
      [left(title), right("count"), ...columns.map(right)],
      rows,
      (row) => [
        linked(row[0].tag, { section, tag: row[0].tag }),
        figure(Math.max(...row.map(({ count }) => count)), String),
        ...columns.map((column) => cell(row.find((one) => columnOf(one) === column))),
      ],
      { label: title === "tag" ? "By tag" : title },
    );
  });
}
