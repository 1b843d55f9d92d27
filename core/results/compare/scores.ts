import { type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { QUERY } from "../retrieval/scores.ts";
import type { ComparisonResult } from "./result.ts";

type Scored = Pick<ComparisonResult, "metric" | "perQuery" | "settings" | "omitted"> & { configs: { name: string }[] };

export function comparisonScores({ metric, configs, perQuery, settings, omitted }: Scored): Omit<ScoreTable, "name"> {
  const variants = configs.map(({ name }) => name);
  return {
    noun: QUERY,
    metrics: [{ name: metric, range: UNIT_RANGE, isMain: true }],
    headline: metric,
    cases: perQuery.map(({ queryId, digest, tags }) => ({ id: queryId, digest, tags })),
    variants,
    column(variant): Float64Array {
      const position = variants.indexOf(variant);
      return new Float64Array(perQuery.map(({ values }) => values[position]));
    },
    isCut: Boolean(omitted?.perQuery),
    takesNoGates: true,
    settings,
  };
}
