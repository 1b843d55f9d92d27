import { Buffer } from "node:buffer";
import { InputError } from "../../core/base/error.ts";
import { sentencesOf } from "../../core/base/verdict.ts";
import type { CompareJob } from "../../core/results/compare/section.ts";
import { cut, type Room } from "../../core/results/cut.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { suiteVerdict } from "../../core/suite/verdict.ts";
import { runSuite, type Starter } from "../../harness/suite/run.ts";
import { MCP_LIMITS } from "../limits.ts";
import { ServiceError } from "./tool.ts";

export async function score(suite: Suite, starter?: Starter): Promise<Result> {
  if (suite.compare) await requireBoundedWork(suite.compare);
  const result = await runSuite(suite, {}, starter);
  // A baseline that cannot decide is no fault of the server, and the report says what to do about it.
  const isIncomplete = suiteVerdict({ ...result, baseline: undefined }).status === "incomplete";
  if (!isIncomplete) return result;
  // Checks that need a model cannot do without it.
  const checks = result.regression?.judgeError && !result.regression.modelChecks
    ? ` The checks alone gave: ${result.regression.summary} For their result, set judge.enabled to false.`
    : "";
  throw new ServiceError(`incomplete: ${sentencesOf(suiteVerdict(result), "problem").join(" ")}${checks}`);
}

/** A few bytes of arguments can ask for hours of resampling. That is refused before it starts. */
async function requireBoundedWork({ qrels, configs, bootstrap: { samples } }: CompareJob): Promise<void> {
  const pairs = configs.length * (configs.length - 1) / 2;
  const limit = MCP_LIMITS.resampledScores;
  // No qrels hold more than a million queries, so a light comparison need not read them twice.
  if (1e6 * samples * pairs <= limit) return;
  const { readQrels } = await import("../../core/ranking/records/qrels.ts");
  const queries = (await readQrels(qrels)).queries.count;
  if (queries * samples * pairs <= limit) return;
  throw new InputError(
    `too much work for one call: queries (${queries}) x bootstrap.samples (${samples}) x pairs of configs ` +
      `(${pairs}) is above the limit of ${limit}. Use fewer samples or configs, or the command line.`,
  );
}

const MOST_ITEMS = 200;

/** From roomy to bare. Long texts give way before lists do. */
const ROOMS: readonly Room[] = [
  { items: MOST_ITEMS, characters: Infinity },
  { items: MOST_ITEMS, characters: 2000 },
  ...[140, 100, 70, 50, 35, 25, 20].map((items) => ({ items, characters: 500 })),
  ...[20, 15, 10, 7, 5, 3, 2, 1, 0].map((items) => ({ items, characters: 200 })),
];

/** Calls `present` on ever shorter cuts of the result, until its output fits what clients accept. */
export function fitted(result: Result, present: (shown: Result) => object | Promise<object>): Promise<object> {
  // The whole lists are ranked only this once.
  const most = cut(result, ROOMS[0]);
  return fittedTo((room) => present(room === ROOMS[0] ? most : cut(most, room)));
}

/** Returns the first output of `present` that fits what clients accept. */
export async function fittedTo(present: (room: Room) => object | Promise<object>): Promise<object> {
  for (const room of ROOMS) {
    const output = await present(room);
    if (Buffer.byteLength(JSON.stringify(output)) <= MCP_LIMITS.resultBytes) return output;
  }
  throw new InputError(
    `the result is above the limit of ${MCP_LIMITS.resultBytes} bytes even without its lists. ` +
      "Ask for fewer metrics, cutoffs or configs, or use the command line.",
  );
}
