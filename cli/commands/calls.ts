import { type Command, Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import { count } from "../../core/base/text.ts";
import { errorPatternField, traceIdField } from "../../core/cases/calls/options.ts";
import type { Source } from "../../core/input/source.ts";
import { validateValue } from "../../core/input/validate.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { renderJson } from "../../core/report/json.ts";
import { asExpected } from "../../core/results/agent/as_expected.ts";
import type { Call } from "../../core/trials/call.ts";
import { hasFailed } from "../../core/trials/failure.ts";
import { readTraceData, traceOf } from "../../core/trials/trace.ts";
import { addKeyFlags, dataFile } from "../flags.ts";
import { print, printNotice } from "../terminal.ts";

interface Flags {
  asExpected?: true;
  asCases?: true;
  details?: true;
  errorPattern?: string;
  traceId?: string;
}

export function calls(command: Command): void {
  command.argument("<trace>", "the agent's log, from any common SDK; - is stdin", dataFile)
    .option("--as-expected", "print an expected file that this trace passes")
    .addOption(
      new Option("--as-cases", "print a cases file that an export of many runs passes")
        .conflicts(["asExpected", "details", "traceId"]),
    )
    .option("--details", "add each call's turn, and whether its result was an error");
  addKeyFlags(command, { errorPattern: errorPatternField, traceId: traceIdField });
  command.action(async (source: Source, flags: Flags) => {
    const errorPattern = validateValue(errorPatternField, flags.errorPattern, "--error-pattern");
    if (flags.asCases) return await printCases(source, errorPattern);
    const trace = traceOf(await readTraceData(source), { results: errorPattern !== undefined }, flags.traceId);
    const [calls] = withErrors([trace.calls], errorPattern);
    const printed = flags.asExpected ? calls.map(asExpected) : calls.map(({ tool, args, rawArgs, turn, error }) => ({
      tool,
      args: args ?? rawArgs ?? null,
      ...flags.details && { turn, error },
    }));
    print(renderJson(printed));
    // Nothing is forbidden or expected here, so a text that looks like a call is no reason to refuse.
    note(trace.textCalls, () => trace.textCalls[0].fault.message);
    if (flags.asExpected) {
      const unread = calls.filter(({ args }) => !args);
      note(unread, (n) => `only the name is expected of ${count(n, "call")} whose arguments cannot be read.`);
    } else if (!flags.details) {
      note(calls.filter(({ error }) => error), (n) => `${count(n, "call")} ended in an error. --details shows which.`);
    }
  });
}

/** Prints nothing for an empty list. */
function note({ length }: readonly unknown[], wording: (length: number) => string): void {
  if (length > 0) printNotice(`note: ${wording(length)}`);
}

function withErrors(traces: Call[][], pattern: string | undefined): Call[][] {
  return mapGuarded(traces, (calls) => calls.map((call) => ({ ...call, error: hasFailed(call, pattern) })));
}

/** A case for each id, with the user's first message and the calls of its first run. */
async function printCases(source: Source, errorPattern: string | undefined): Promise<void> {
  const { readExport } = await import("../../core/trials/export.ts");
  const messages = new Map<string, readonly unknown[]>();
  const runs = await readExport(source, errorPattern !== undefined, {}, (id, sent) => messages.getOrInsert(id, sent));
  const refusals: InputError[] = [];
  const readable = [...runs].flatMap(([id, trials]) => {
    const run = trials.find((run) => run instanceof InputError) ?? trials[0];
    if (!(run instanceof InputError)) return { id, ...run };
    refusals.push(run);
    return [];
  });
  if (readable.length === 0) throw refusals[0];
  const traces = withErrors(readable.map(({ trace }) => trace), errorPattern);
  const cases = readable.map(({ id }, at) => {
    return { id, traceId: id, input: messages.get(id)?.[0], errorPattern, expected: traces[at].map(asExpected) };
  });
  print(renderJson(cases));
  const textCalls = readable.flatMap(({ textCalls }) => textCalls);
  note(textCalls, () => textCalls[0].fault.message);
  const unasked = cases.filter(({ input }) => input === undefined);
  note(unasked, (n) => `found no message from the user for ${count(n, "case")}. Add an input to ask a target.`);
  // A log of requests repeats the first message in each.
  const continued = cases.filter(({ id, input }) => messages.get(id)?.some((message) => message !== input));
  note(continued, (n) => `the user wrote again in ${count(n, "case")}. The input is only the first message.`);
  note(refusals, (n) => `left out ${count(n, "trace")} that cannot be read. The first: ${refusals[0].problems[0]}`);
}
