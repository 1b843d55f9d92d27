import { InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { isPassing, sentencesOf } from "../base/verdict.ts";
import { type Data, readData } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import { validate } from "../input/validate.ts";
import type { CasesResult } from "../results/cases/result.ts";
import { sectionsIn } from "../results/table.ts";
import { type DropGate, gateName } from "../scores/gates/settings.ts";
import { FORMAT_VERSION, type Result, suiteResult } from "./result.ts";
import { suiteVerdict } from "./verdict.ts";

export function storedResult(data: Data): Result {
  const { value, source } = data;
  if (!isRecord(value) || typeof value.formatVersion !== "number" || !("gates" in value)) {
    throw new InputError(`${source.name}: not an evalsmith result. Make one with --report result.json.`);
  }
  if (value.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${source.name}: format version ${value.formatVersion} is newer than this release. Upgrade it.`,
    );
  }
  validate(suiteResult.partial({ status: true, slices: true }), data);
  // The value as stored, not Zod's copy, which would reorder keys and drop those it does not know.
  const stored = value as Result;
  const verdict = suiteVerdict(stored);
  // A script that merges or trims results can leave a `passed` that the rest no longer supports.
  const against = sectionsIn(stored).length === 0 ? "it has no section." : sentencesOf(verdict, "failure")[0];
  if (stored.passed && against) {
    throw new InputError(`${source.name}: marked as passed, but ${against} Use the file as the run wrote it.`);
  }
  // The first release wrote no status and no slices.
  return { ...stored, passed: isPassing(verdict.status), status: verdict.status, slices: stored.slices ?? [] };
}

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

export function needsStoredResult(gates: readonly DropGate[]): InputError {
  return new InputError(
    `the drop gate on ${[...new Set(gates.map(gateName))].join(", ")} needs a stored result. ` +
      "Give --baseline RESULT.json (over MCP, baseline), or --baseline none for a first run.",
  );
}
