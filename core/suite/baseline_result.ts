import { InputError } from "../base/error.ts";
import { readData } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import type { CasesResult } from "../results/cases/result.ts";
import type { Result } from "./result.ts";
import { storedResult } from "./stored.ts";

/** `labels` name today's targets. */
export async function readBaselineResult(file: Source, labels: readonly string[]): Promise<Result> {
  const result = storedResult(await readData(file));
  if ((result.cases?.plan.shard?.count ?? 1) > 1) {
    throw new InputError(`${file.name}: it is one shard's result. Store the one that evalsmith report merges.`);
  }
  if (result.live?.targets.some(({ outages }) => outages.length > 0)) {
    throw new InputError(
      `${file.name}: a target had an outage in that run, so a drop in the cases it left out would be missed. ` +
        "Store the result of a complete run.",
    );
  }
  return result.cases ? { ...result, cases: renamed(result.cases, labels) } : result;
}

/** A suite's only target is the same one under any name. */
function renamed(cases: CasesResult, labels: readonly string[]): CasesResult {
  const { plan, rows } = cases;
  const [label] = labels;
  if (labels.length !== 1 || plan.models.length > 1 || plan.models[0].label === label) return cases;
  const models = [{ ...plan.models[0], label }];
  return { ...cases, plan: { ...plan, models }, rows: rows.map((row) => ({ ...row, model: label })) };
}
