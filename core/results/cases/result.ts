import * as z from "zod";
import { isMeasure } from "../../ranking/measure.ts";
import type { MetricInfo, ScoreTable } from "../../scores/table.ts";
import type { Tasks } from "../runs/completeness.ts";
import type { Forbidden } from "../runs/conduct.ts";
import { gatesIn, type Plan, planSchema } from "../runs/plan.ts";
import { type KeptRow, rowSchema } from "../runs/row.ts";
import { summariseRow } from "../runs/row_summary.ts";
import { type RowTable, rowTables } from "../runs/scores.ts";
import type { ProfileSummary } from "../runs/summary.ts";

/** The result of a suite's own `cases`: a sweep's summary of one profile, with its rows. */
export interface CasesResult extends ProfileSummary {
  plan: Plan;
  tasks: Tasks;
  /** Why the rows cannot be relied on, beyond the outages that the suite reports. */
  problem?: string;
  forbidden?: Forbidden;
  /** How many cases have an answer that failed. */
  failed: number;
  rows: KeptRow[];
}

/** Loose, to keep the JSON Schema that MCP clients receive small. */
export const casesResult = z.looseObject({
  plan: z.looseObject({}).refine(
    (plan) => planSchema.safeParse(plan).success,
    "not a plan. Use the file as it was written.",
  ),
  models: z.array(z.looseObject({ model: z.string() })),
  failed: z.number(),
  failures: z.array(z.looseObject({ qid: z.string(), model: z.string(), reason: z.string() })),
  rows: z.array(
    z.looseObject({}).refine((row) => rowSchema.safeParse(row).success, "not a row. Use the file as it was written."),
  ),
}) as unknown as z.ZodType<CasesResult>;

const tables = new WeakMap<KeptRow[], RowTable>();

export function tableOfRows(plan: Plan, rows: KeptRow[]): RowTable {
  return tables.getOrInsertComputed(rows, () => rowTables({ plan, summaries: rows.map(summariseRow) })[0]);
}

export function casesScores({ plan, rows, omitted, problem }: CasesResult): ScoreTable {
  const table = tableOfRows(plan, rows);
  const hasValues = ({ name }: MetricInfo): boolean =>
    table.variants.some((variant) => table.column(variant, name).some((value) => !Number.isNaN(value)));
  const isGated = ({ name }: MetricInfo): boolean => gatesIn(plan).some(({ metric }) => metric === name);
  return {
    ...table,
    metrics: table.metrics.filter((metric) => metric.isBudget || isGated(metric) || hasValues(metric))
      .map((metric) => ({ ...metric, isMain: metric.isMain || metric.name === table.headline })),
    emptyCases(model, metric): Set<string> {
      const answers = isMeasure(metric) || metric === "context_recall" ? table.answers.get(model)! : [];
      const empty = answers.filter((repeats) => repeats.every(({ foundNothing }) => foundNothing));
      return new Set(empty.flat().map(({ qid }) => qid));
    },
    answerOf(model, position): KeptRow | undefined {
      const own = rows.filter((row) => row.qid === table.cases[position].id && row.model === model);
      return own.find(({ passed }) => passed) ?? own[0];
    },
    isCut: Boolean(omitted?.rows),
    isUndecided: problem !== undefined,
  };
}
