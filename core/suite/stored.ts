import { InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { isPassing, sentencesOf } from "../base/verdict.ts";
import type { Data } from "../input/data.ts";
import { validate } from "../input/validate.ts";
import { sectionsIn } from "../results/table.ts";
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
