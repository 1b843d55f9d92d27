import { join } from "node:path";
import { CACHE } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { qrelsFile, runFile, type Shape } from "../retrieval/inputs.ts";
import { MARCO, VARIED } from "../retrieval/shapes.ts";
import type { Call } from "./server.ts";

/** The folder that holds every input, and so the server's root. */
export const INPUTS: string = join(CACHE, "inputs");

/** The same work as a tool call and as a suite for the command line. */
export interface Workload {
  work: string;
  call: Call;
  suite: string;
  /** The key of the result section that the call gives. Absent for `run_suite`, which gives them all. */
  section?: string;
}

const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));
const many = (amount: number): string => amount.toLocaleString("en");

function jsonFile(name: string, make: () => unknown): Promise<string> {
  return cachedInput(`mcp-${name}.json`, (path) => Deno.writeTextFile(path, JSON.stringify(make())));
}

function asPaths(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([key, path]) => [`${key}Path`, path]));
}

async function retrievalFiles(shape: Shape): Promise<{ qrels: string; run: string }> {
  return { qrels: await qrelsFile(shape), run: await runFile(shape, "trec") };
}

async function retrieval(shape: Shape, inline = false): Promise<Workload> {
  const files = { qrels: await qrelsFile(shape), run: await runFile(shape, inline ? "json" : "trec") };
  const args = inline
    ? { qrelsPath: files.qrels, run: JSON.parse(await Deno.readTextFile(files.run)) }
    : asPaths(files);
  return {
    work: `evaluate_retrieval, ${many(shape.queries)} x ${many(shape.depth)}${inline ? ", inline" : ""}`,
    call: ["evaluate_retrieval", args],
    suite: await jsonFile(`retrieval-${shape.name}`, () => ({ retrieval: files })),
    section: "retrieval",
  };
}

export async function comparison(shape: Shape, runs: number, samples: number): Promise<Workload> {
  const qrels = await qrelsFile(shape);
  const bootstrap = { samples };
  const configs = await Array.fromAsync({ length: runs }, async (_, at) => ({
    name: `run${at}`,
    run: await runFile(shape, "trec", at),
  }));
  const byPath = configs.map(({ name, run }) => ({ name, runPath: run }));
  return {
    work: `compare_configs, ${runs} runs of ${many(shape.queries)} x ${shape.depth}, ${many(samples)} resamples`,
    call: ["compare_configs", { qrelsPath: qrels, configs: byPath, bootstrap }],
    suite: await jsonFile(
      `compare-${shape.name}-${runs}-${samples}`,
      () => ({ compare: { qrels, configs, bootstrap } }),
    ),
    section: "comparison",
  };
}

/** One trace in seven has a wrong argument in its last call. */
function traceOf(calls: number, at: number): { trace: unknown[]; expected: unknown[] } {
  const tool = (step: number): string => `tool_${step % 9}`;
  const id = (step: number): string => at % 7 === 0 && step === calls - 1 ? "other" : `id-${at}-${step}`;
  return {
    trace: times(calls, (step) => ({ tool: tool(step), args: { id: id(step), note: "Looked it up. ".repeat(5) } })),
    expected: times(
      calls,
      (step) => ({ tool: tool(step), args: { id: { type: "exact", value: `id-${at}-${step}` } } }),
    ),
  };
}

async function agentFiles(cases: number, calls: number): Promise<Record<string, string>> {
  if (cases > 1) {
    return {
      cases: await jsonFile(`cases-${cases}`, () => times(cases, (at) => ({ id: `c${at}`, ...traceOf(calls, at) }))),
    };
  }
  return {
    trace: await jsonFile(`trace-${calls}`, () => traceOf(calls, 0).trace),
    expected: await jsonFile(`expected-${calls}`, () => traceOf(calls, 0).expected),
  };
}

async function agent(cases: number, calls: number): Promise<Workload> {
  const files = await agentFiles(cases, calls);
  return {
    work: `check_tool_calls, ${cases > 1 ? `${many(cases)} cases` : "one trace"} of ${many(calls)} calls`,
    call: ["check_tool_calls", asPaths(files)],
    suite: await jsonFile(`agent-${cases}-${calls}`, () => ({ agent: files })),
    section: "toolCalls",
  };
}

async function promptFiles(cases: number): Promise<Record<string, string>> {
  const checksOf = (
    at: number,
  ): unknown[] => [{ type: "contains", value: `order ${at}` }, { type: "regex", pattern: "\\d days" }];
  const outputs = (wrongEvery: number) => (): unknown =>
    Object.fromEntries(times(cases, (at) => [
      `c${at}`,
      `Thank you for writing to us. Your order ${at} arrives in ${at % wrongEvery ? 5 : "some"} days.`,
    ]));
  return {
    golden: await jsonFile(`golden-${cases}`, () => times(cases, (at) => ({ id: `c${at}`, checks: checksOf(at) }))),
    baseline: await jsonFile(`baseline-${cases}`, outputs(11)),
    candidate: await jsonFile(`candidate-${cases}`, outputs(7)),
  };
}

async function prompts(cases: number): Promise<Workload> {
  const files = await promptFiles(cases);
  return {
    work: `detect_prompt_regression, ${many(cases)} cases`,
    call: ["detect_prompt_regression", asPaths(files)],
    suite: await jsonFile(`prompts-${cases}`, () => ({ prompts: files })),
    section: "regression",
  };
}

async function suite(shape: Shape, cases: number, format: string): Promise<Workload> {
  const sections = {
    retrieval: await retrievalFiles(shape),
    agent: await agentFiles(cases, 5),
    prompts: await promptFiles(cases),
  };
  const config = await jsonFile(`suite-${shape.name}-${cases}`, () => sections);
  return {
    work: `run_suite as ${format}, ${many(shape.queries)} queries, ${many(cases)} agent and prompt cases each`,
    call: ["run_suite", { config, format }],
    suite: config,
  };
}

const SMALL = VARIED["Small run, 50 x 100"];
const WIDE = VARIED["100,000 queries x 10"];
export const COMPARED: Shape = { name: "compare", queries: 7000, depth: 100, judged: 6 };

export const WORKLOADS: readonly (() => Promise<Workload>)[] = [
  () => retrieval(SMALL),
  () => retrieval({ ...COMPARED, name: "pasted", queries: 3000 }, true),
  () => retrieval(MARCO),
  () => retrieval(WIDE),
  () => comparison(SMALL, 2, 1000),
  () => comparison(COMPARED, 5, 10_000),
  () => agent(1, 5),
  () => agent(1, 5000),
  () => agent(10_000, 5),
  () => prompts(10),
  () => prompts(100_000),
  () => suite(SMALL, 10, "markdown"),
  ...["markdown", "json", "junit"].map((format) => () => suite(WIDE, 10_000, format)),
];
