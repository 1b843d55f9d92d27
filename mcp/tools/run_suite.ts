import { existsSync, globSync, lstatSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { totalOf } from "../../core/base/omitted.ts";
import { clip, someOf } from "../../core/base/text.ts";
import { folderOf, type Source } from "../../core/input/source.ts";
import { explaining } from "../../core/report/formats.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { type Result, suiteResult } from "../../core/suite/result.ts";
import { loadSuite, type Suite, withGates, withRetrievalFlags } from "../../core/suite/suite.ts";
import { SUITE_FILES } from "../../examples/suite_files.ts";
import type { Starter } from "../../harness/suite/run.ts";
import { MCP_LIMITS } from "../limits.ts";
import { fileIn, pathArgument } from "./data.ts";
import { decisionsIn, rendered, reportArguments, reported } from "./report.ts";
import { fitted, score } from "./score.ts";
import type { Tool } from "./tool.ts";

const EXAMPLE: Source = {
  kind: "text",
  name: "evalsmith.yaml",
  text: SUITE_FILES["evalsmith.yaml"],
  files: SUITE_FILES,
};

/** A character takes up to three bytes. */
const EXPLAINED_CHARACTERS = Math.floor(MCP_LIMITS.resultBytes / 3) - 200;
const MOST_SUITES = 20;
const SUITE_BYTES = 100_000;
const USUAL_NAMES = ["evalsmith.yaml", "evalsmith.yml", "evalsmith.json"];

const input = reportArguments.extend({
  config: pathArgument.optional().describe("The suite file. Default: evalsmith.yaml."),
  explain: z.string().optional().describe("A case's id. Gives only a report of all that is known of it."),
  judge: z.strictObject({ enabled: z.boolean() }).optional().describe("Lets the suite call the judge model."),
  baselineRun: pathArgument.optional().describe("Main's retrieval run, scored on today's labels as the baseline."),
  ceilings: z.record(z.string(), z.number()).optional().describe("The most latency_s, tokens or cost_usd allowed."),
  failOnRise: z.array(z.string()).optional().describe('Budgets that may not rise from the baseline: "tokens=20%".'),
  acceptChanges: z.boolean().optional().describe("Edited and removed cases do not count against the change."),
});

export const runSuiteTool: Tool = {
  name: "run_suite",
  title: "Run a suite",
  description: "Runs a suite file's cases and gates, and gives the verdict, a report and each section's result. " +
    "Models are replayed from recordings, unless the server was started with --live. `otherSuites` did not run. In " +
    "a project with no suite it runs a built-in example, which says nothing about that project.",
  input,
  output: suiteResult.extend({
    ...reported.shape,
    suite: z.string(),
  }),
  mayCallJudge: true,
  mayCallTargets: true,
  async run(args, root, isLive) {
    const { config = await suiteIn(root), judge, baselineRun, acceptChanges, explain } = input.parse(args);
    const written = await loadSuite(config === undefined ? EXAMPLE : fileIn(root, config));
    const { baseline, ...gates } = decisionsIn(args, root);
    const gated = withJudge(withGates({ ...written, acceptChanges, baseline }, gates), judge);
    const flags = { explain, baselineRun: baselineRun === undefined ? undefined : fileIn(root, baselineRun) };
    const starter = config === undefined ? {} : starterFor(written, root, isLive, judge?.enabled);
    const result = await score(withRetrievalFlags(gated, flags), starter);
    // A pass must not be taken to cover the whole project. Only one level is searched, as this is on every call.
    const others = args.config ? [] : suitesBelow(root, "*").slice(0, MOST_SUITES);
    const ran = { suite: config ?? "built-in example", ...others.length > 0 && { otherSuites: others } };
    if (explain !== undefined) {
      const answer = await rendered(await explaining(suiteReport(result), explain), {});
      return { ...ran, ...answer, report: clip(answer.report, EXPLAINED_CHARACTERS) };
    }
    return await fitted(result, async (shown) => (
      { ...ran, ...withFailingRows(shown), ...await rendered(suiteReport(shown, result), args) }
    ));
  },
};

/** The answers that passed would fill an assistant's context, and `explain` gives any of them. */
function withFailingRows(result: Result): Result {
  const { cases } = result;
  if (!cases) return result;
  const rows = cases.rows.filter(({ passed }) => passed !== true);
  const omitted = { ...cases.omitted, rows: totalOf(cases, "rows") - rows.length };
  return { ...result, cases: { ...cases, rows, omitted } };
}

/** A suite file that cannot be read still counts, since the example must never pass in its place. */
async function suiteIn(root: string): Promise<string | undefined> {
  const own = USUAL_NAMES.find((name) => lstatSync(join(root, name), { throwIfNoEntry: false }));
  if (own) return own;
  const found = suitesBelow(root, "{**,.*/**}");
  for (const path of filesBelow(root, "**/*")) {
    if (!found.includes(path) && await isSuite(root, path)) found.push(path);
  }
  if (found.length === 0) return undefined;
  const names = someOf(found, found.length, MOST_SUITES);
  throw new InputError(`config: the root has no evalsmith.yaml. Name one of its suites: ${names}.`);
}

function suitesBelow(root: string, folders: string): string[] {
  return filesBelow(root, `${folders}/*evalsmith*`);
}

function filesBelow(root: string, stem: string): string[] {
  const exclude = (path: string): boolean => /(?:^|[\\/])(?:node_modules|\.git|\.?venv)$/.test(path);
  return globSync(`${stem}.{yaml,yml,json}`, { cwd: root, exclude })
    .filter((path) => !path.startsWith(join(".github", "workflows"))).sort();
}

/** A suite may have any name. Files of data are too large to be one, and are not read. */
async function isSuite(root: string, path: string): Promise<boolean> {
  try {
    return statSync(join(root, path)).size < SUITE_BYTES && Boolean(await loadSuite(fileIn(root, path)));
  } catch {
    return false;
  }
}

function starterFor({ source }: Suite, root: string, live: boolean, asksJudge = false): Starter {
  const recording = join(folderOf(source!), "recordings");
  if (existsSync(recording) && relative(realpathSync(root), realpathSync(recording)).startsWith("..")) {
    throw new InputError("recordings: it leads outside the server's root. Move it inside.");
  }
  const howToRecord = "Set judge.enabled to true to ask a judge, or start the server with evalsmith mcp --live.";
  // The client is sent progress by the server, and the log is the server's too.
  const display = { note(): void {}, status(): void {} };
  return {
    options: { live, reuse: live, recording, howToRecord },
    openDisplay: () => Promise.resolve(display),
    hasDirectJudge: asksJudge && !live,
  };
}

function withJudge(suite: Suite, judge?: { enabled: boolean }): Suite {
  if (judge && suite.prompts) return { ...suite, prompts: { ...suite.prompts, judge } };
  if (!judge?.enabled || suite.cases || suite.agent) return suite;
  throw new InputError("judge: the suite has no answers to judge. Leave judge out.");
}
