import { type Command, InvalidArgumentError } from "commander";
import { DECIMAL } from "../core/base/text.ts";
import type { ExitCode } from "./exit.ts";

/** What each file in `commands/` exports as `command`. */
export interface CliCommand {
  /** Adds the description, arguments and flags. */
  define(command: Command): void;
  /** Takes the arguments in order, then the flags. */
  run(...argumentsThenFlags: never[]): Promise<ExitCode>;
}

/** For a flag that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that takes a comma-separated list, and may be repeated. */
export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

export function numberFlag(value: string): number {
  if (!DECIMAL.test(value)) throw new InvalidArgumentError("It must be a number.");
  return Number(value);
}

export const MARGIN_FLAG = [
  "--margin <gap>",
  "how far below the best a cheaper model may be and still be recommended (default: a tenth of the scale)",
  numberFlag,
] as const;

export const SWEEP_BASELINE_FLAG = [
  "--baseline <runs.jsonl>",
  'compare with an earlier sweep (its runs file or folder), or "none" for a first run',
] as const;

export const SWEEP_DROP_FLAG = [
  "--fail-on-drop <name[:tag][=tolerance]>",
  "fail when the sweep's metric drops from the baseline; repeatable",
  repeated,
] as const;
