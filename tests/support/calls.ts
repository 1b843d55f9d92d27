import * as expectations from "../../core/cases/calls/expectations.ts";
import { settingsOf } from "../../core/cases/calls/options.ts";
import { validateValue } from "../../core/input/validate.ts";
import { checkCalls } from "../../core/scorers/calls/check.ts";
import { readTraceData, traceOf } from "../../core/trials/trace.ts";
import { runSuite } from "../../harness/suite/run.ts";

/** A call or expectation from its tool's name, or as it is. */
const spelt = (item) => typeof item === "string" ? { tool: item, args: {} } : item;

export async function expectationsOf(expected) {
  const valid = validateValue(expectations.expectedCalls, expected.map(spelt), "expected");
  await expectations.compileMatchers(valid);
  return expectations.expectationsOf(valid);
}

/** Calls without a `turn` each have their own. */
export async function check(calls, expected, options = {}) {
  const trace = calls.map((call, index) => ({ turn: -1 - index, ...spelt(call) }));
  return checkCalls(trace, await expectationsOf(expected), settingsOf(options));
}

export function source(content, name = "trace.json") {
  return { kind: "text", name, text: typeof content === "string" ? content : JSON.stringify(content, null, 1) };
}

export const lines = (items) => items.map((item) => JSON.stringify(item)).join("\n");

/** With no case to say which tools matter, any text that looks like a call is refused. */
export function callsIn(data, traceId) {
  const log = traceOf(data, {}, traceId);
  if (log.textCalls.length > 0) throw log.textCalls[0].fault;
  return log.reported().trace;
}

export async function callsOf(content, traceId) {
  return callsIn(await readTraceData(source(content)), traceId);
}

/** The tools called: a space between turns, + within one, and ! after a call that errored. */
export async function outline(content, traceId) {
  return [...Map.groupBy(await callsOf(content, traceId), ({ turn }) => turn).values()]
    .map((calls) => calls.map(({ tool, error }) => tool + (error ? "!" : "")).join("+")).join(" ");
}

export async function evaluateAgent(agent, context) {
  return (await runSuite({ name: "test", agent, gates: [], failOnDrop: [] }, context)).toolCalls;
}
