import { InputError } from "../../base/error.ts";
import type { Result } from "../../suite/result.ts";
import { failuresOf } from "../../suite/verdict.ts";

/** A script that merges or trims results can leave a `passed` that the rest no longer supports. */
export function requireSupportedPass(result: Result, name: string): void {
  const { passed, retrieval, comparison, toolCalls, regression } = result;
  const against = retrieval || comparison || toolCalls || regression ? failuresOf(result)[0] : "it has no section";
  if (passed && against) {
    throw new InputError(
      `${name}: marked as passed, but ${against.replace(/\.$/, "")}. Use the file as the run wrote it.`,
    );
  }
}
