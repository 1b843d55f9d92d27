import type { Data } from "../input/data.ts";
import { InputError } from "../base/error.ts";
import { validate } from "../input/validate.ts";
import { isRecord } from "../base/values.ts";
import { type Result, suiteResult } from "./result.ts";

/** A result that an earlier run stored. */
export function storedResult(data: Data): Result {
  const { value, source } = data;
  if (!isRecord(value) || typeof value.formatVersion !== "number" || !("gates" in value)) {
    throw new InputError(`${source.name}: not an evalsmith result. Make one with --report result.json.`);
  }
  if (value.formatVersion > suiteResult.shape.formatVersion.value) {
    throw new InputError(
      `${source.name}: format version ${value.formatVersion} is newer than this release. Upgrade it.`,
    );
  }
  validate(suiteResult, data);
  // The value as stored, not Zod's copy, which would reorder keys and drop those it does not know.
  return value as Result;
}
