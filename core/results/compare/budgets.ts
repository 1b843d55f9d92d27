import { amountText, dollars } from "../../base/text.ts";
import { depthOf } from "../../ranking/measure.ts";
import { mean } from "../../stats/basics.ts";
import type { RunScores } from "../retrieval/evaluate.ts";
import type { QuerySet } from "../retrieval/query_set.ts";

/** A query's costs, in order of priority for choosing the cheapest config. */
export const BUDGETS = [
  { key: "cost_usd", title: "cost", text: dollars },
  { key: "context_chars", title: "context", text: (amount: number) => `${Math.round(amount)} chars` },
  { key: "latency_s", title: "latency", text: (amount: number) => `${amountText(amount)} s` },
] as const;

export type Budgets = Partial<Record<typeof BUDGETS[number]["key"], number>>;

/** The mean of each budget that is known for every query of the run. Context is the text within the cutoff. */
export function budgetsOf({ scored }: QuerySet, { run, inHand }: RunScores): Budgets {
  const contextOf = (lengths?: number[]): number | undefined =>
    lengths?.slice(0, depthOf(inHand, lengths)).reduce((sum, length) => sum + length, 0);
  const answered = scored.filter(({ index }) => run.present[index]);
  return Object.fromEntries(BUDGETS.flatMap(({ key }) => {
    const amountOf = (query: number): number | undefined =>
      key === "context_chars" ? contextOf(run.lengths?.[query]) : run.spent?.[key][query];
    const amount = mean(answered.map(({ index }) => amountOf(index) ?? NaN));
    return Number.isNaN(amount) ? [] : [[key, amount]];
  }));
}

/** The first budget that every config has, and that differs between them. A cutoff in characters fixes the context. */
export function decidingBudget(configs: readonly Budgets[], metric: string): typeof BUDGETS[number] | undefined {
  return BUDGETS.filter(({ key }) => key !== "context_chars" || !metric.endsWith("chars")).find(({ key }) =>
    configs.every((config) => config[key] !== undefined) && configs.some((config) => config[key] !== configs[0][key])
  );
}
