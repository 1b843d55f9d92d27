import assert from "node:assert/strict";
import { readLines } from "../../../mcp/lines.ts";
import { EVALSMITH, measure, type Measurement, ROUNDS, type Row, speedRow } from "../measure.ts";
import { type Call, requestOf, resultOf, usageOf } from "./server.ts";
import { INPUTS, type Workload } from "./workloads.ts";

const FORMATS = ["markdown", "json", "junit"];

/** The figures by which the two interfaces are held to have done the same work. */
const TOTALS = ["metrics", "delta", "score", "candidatePassRate", "summary", "passed"];

interface Session extends Measurement {
  result: Record<string, unknown>;
  againMs: number;
  slowestReportMs: number;
}

/** A new stdio server, timed from its start to its first answer. The call is then repeated, and reported on. */
async function session({ call, section }: Workload): Promise<Session> {
  const [program, ...args] = [...EVALSMITH, "mcp"];
  const env = { EVALSMITH_ROOT: INPUTS, EVALSMITH_TRANSPORT: "", LOG_LEVEL: "warn" };
  const lineOf = (call: Call): Uint8Array => new TextEncoder().encode(`${requestOf(call)}\n`);
  const line = lineOf(call);
  const started = performance.now();
  const child = new Deno.Command(program, { args, env, stdin: "piped", stdout: "piped" }).spawn();
  const input = child.stdin.getWriter();
  const replies = readLines(child.stdout);
  const ask = async (line: Uint8Array): Promise<{ result: Record<string, unknown>; ms: number }> => {
    const sent = performance.now();
    await input.write(line);
    return { result: resultOf(String((await replies.next()).value)), ms: performance.now() - sent };
  };
  try {
    const { result } = await ask(line);
    const seconds = (performance.now() - started) / 1000;
    const usage = usageOf(child.pid);
    const againMs = (await ask(line)).ms;
    let slowestReportMs = 0;
    for (const format of section ? FORMATS : []) {
      const { ms } = await ask(lineOf(["generate_report", { [section!]: result, format }]));
      slowestReportMs = Math.max(slowestReportMs, ms);
    }
    return { name: "evalsmith", stdout: "", seconds, ...usage, result, againMs, slowestReportMs };
  } finally {
    await input.close();
    await child.status;
  }
}

/** The peer is our own command line, whose ratios to other tools are in the other topics. */
export async function featureRow(workload: Workload): Promise<Row> {
  const cli = { name: "the command line", command: [...EVALSMITH, "run", workload.suite], okCodes: [0, 1] };
  const rounds: [Session, Measurement][] = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push([await session(workload), await measure(cli)]);
  const [ours, peer] = rounds.sort(([a], [b]) => a.seconds - b.seconds)[ROUNDS >> 1];

  const whole = JSON.parse((await measure({ ...cli, command: [...cli.command, "--format", "json"] })).stdout);
  const expected = workload.section ? whole[workload.section] : whole;
  for (const key of TOTALS) assert.deepEqual(ours.result[key], expected[key], `${workload.work}: ${key}`);

  const row = speedRow(`MCP: ${workload.work}`, ours, peer);
  const report = workload.section ? `; generate_report ${Math.round(ours.slowestReportMs)} ms` : "";
  return { ...row, ours: `${row.ours} from start; ${Math.round(ours.againMs)} ms again${report}` };
}
