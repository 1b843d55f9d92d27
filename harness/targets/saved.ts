import { join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { isAmong } from "../../core/report/write.ts";
import { isTarget, targetsIn } from "../../core/suite/live/targets.ts";
import type { Suite } from "../../core/suite/suite.ts";

/** Ends the name of the samples that confirm a regression. */
export const CONFIRMATION = ".confirmation";

/** Where `--save` puts a target's answers. */
export function savedPaths(folder: string, name: string): [whole: string, partial: string] {
  const stem = join(folder, name.replace(/[^\p{L}\p{N}_.-]/gu, (mark) => `%${mark.codePointAt(0)!.toString(16)}`));
  return [`${stem}.jsonl`, `${stem}.incomplete.jsonl`];
}

/** A target that replaced the file it is compared with would be compared with itself, and pass. */
export function checkSaveFolder(folder: string, suite: Suite, alreadyRead: readonly string[]): void {
  const inputs = [...filesIn(suite), ...alreadyRead];
  const names = targetsIn(suite).flatMap(({ name }) => [name, name + CONFIRMATION]);
  const clash = names.flatMap((name) => savedPaths(folder, name)).find((path) => isAmong(path, inputs));
  if (clash) {
    throw new InputError(`${clash}: this run reads that file, and --save would replace it. Save to another folder.`);
  }
}

function filesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(filesIn);
  if (!isRecord(value) || isTarget(value)) return [];
  return value.kind === "file" ? [String(value.path)] : Object.values(value).flatMap(filesIn);
}
