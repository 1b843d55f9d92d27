import { accessSync, constants, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { isAmong, unwritable, writeAtomically } from "../../core/report/write.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { type Suite, targetsIn } from "../../core/suite/suite.ts";
import { exchangeOf, turnsOf } from "../../core/trials/exchanges.ts";
import type { Task } from "../run/work.ts";
import type { SuiteRun } from "./section_run.ts";

/** Ends the name of the samples that confirm a regression. */
export const CONFIRMATION = ".confirmation";

/** Where `--save` puts a target's answers. */
function savedPaths(folder: string, name: string): [whole: string, partial: string] {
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
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw unwritable(folder, error);
  }
}

function filesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(filesIn);
  if (!isRecord(value) || isTarget(value)) return [];
  return value.kind === "file" ? [String(value.path)] : Object.values(value).flatMap(filesIn);
}

/** With `--save`, writes what each target gave as an ordinary file. A part of a run never takes the usual name. */
export async function saveAnswers(
  { options }: SuiteRun,
  tasks: readonly Task[],
  recordOf: (task: Task) => object | undefined,
  suffix = "",
): Promise<void> {
  if (options.save === undefined) return;
  for (const [{ kind, label }, own] of Map.groupBy(tasks, ({ target }) => target)) {
    if (kind === "file") continue;
    const [whole, partial] = savedPaths(options.save, label + suffix);
    const isWhole = own.every(({ trial }) => trial!.status !== "infra_error");
    await writeAtomically(isWhole ? whole : partial, jsonLines(own, recordOf));
    if (isWhole) rmSync(partial, { force: true });
  }
}

export function jsonLines(tasks: readonly Task[], recordOf: (task: Task) => object | undefined): string {
  return tasks.flatMap((task) => recordOf(task) ?? []).map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** A trial as the output lines that a file target would read it from. */
export function savedLine({ asked: { id }, trial }: Task): object {
  const { status, errors, given, turns, latency_s, first_token_s, in_tokens, out_tokens, cost_usd } = trial!;
  if (status === "infra_error") return { id, error: errors.at(-1) };
  if (given) return { id, ...given, blocks: undefined };
  const exchanges = turns ? turnsOf(trial!) : [exchangeOf(trial!)];
  const lines = exchanges.map(({ answer, retrieved, calls }, index) => {
    const isLast = index === exchanges.length - 1;
    // Only a conversation's totals are kept, and its lines are summed when read, so the last one has them all.
    const share = (total?: number | null): typeof total => total && (isLast ? total : 0);
    const usage = { input_tokens: share(in_tokens), output_tokens: share(out_tokens), cost_usd: share(cost_usd) };
    const times = { latency_s: share(latency_s), first_token_s: isLast ? first_token_s : undefined };
    return { id, output: answer, retrieved, trace: calls, usage, ...times };
  });
  return turns ? lines : lines[0];
}
