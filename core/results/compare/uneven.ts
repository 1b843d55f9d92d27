import { count } from "../../base/text.ts";
import { QUERY } from "../retrieval/scores.ts";
/** Queries that a run lacks score 0, so its rank may say only that it was cut short. */
export function unevenness(runs: readonly { name: string; missingFromRun: string[] }[]): string | undefined {
  const lackedByAll =
    runs.map(({ missingFromRun }) => new Set(missingFromRun)).reduce((a, b) => a.intersection(b)).size;
  const short = runs.filter(({ missingFromRun }) => missingFromRun.length > lackedByAll);
  if (short.length === 0) return undefined;
  const lacks = short.map(({ name, missingFromRun }) =>
    `${name} lacks ${count(missingFromRun.length - lackedByAll, ...QUERY)}`
  );
  return `${runs[0].name} has the highest mean, but ${lacks.join(" and ")} that another run has, which count as 0. ` +
    "Run them all on the same queries.";
}
