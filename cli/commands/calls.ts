import { Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import { count } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import { renderJson } from "../../core/report/json.ts";
import type { Call } from "../../core/trials/call.ts";
import type { TextCall } from "../../core/trials/traces/log.ts";
import type { CliCommand } from "../command.ts";
import { EXIT, type ExitCode } from "../exit.ts";
import { print, printNotice } from "../terminal.ts";

interface CallsFlags {
  asExpected?: boolean;
  asCases?: boolean;
  errorPattern?: string;
  details?: boolean;
  traceId?: string;
}

export const command: CliCommand = {
  define: (command) =>
    command.description("print the tool calls in a trace, as JSON")
      .argument("<trace>", "the agent's log, from any common SDK; - is stdin")
      .option("--as-expected", "print an expected file that this trace passes")
      .addOption(
        new Option("--as-cases", "print a cases file that an export of many runs passes")
          .conflicts(["asExpected", "details", "traceId"]),
      )
      .option("--error-pattern <regex>", "a call whose result's text matches this counts as errored")
      .option("--details", "add each call's turn, and whether its result was an error")
      .option("--trace-id <id>", "which trace to read from a span file that holds several"),

  async run(path: string, flags: CallsFlags) {
    const { errorPattern } = flags;
    if (errorPattern !== undefined) await checkPattern(errorPattern);
    if (flags.asCases) return await printCases(path, errorPattern);
    const { readTraceData, uncheckedTraceOf } = await import("../../core/trials/trace.ts");
    const { asExpected } = await import("../../core/results/agent/as_expected.ts");
    const trace = uncheckedTraceOf(await readTraceData(pathSource(path)), flags.traceId, errorPattern !== undefined);
    const [calls] = await withErrors([trace.calls], errorPattern);
    const printed = flags.asExpected ? calls.map(asExpected) : calls.map(({ tool, args, rawArgs, turn, error }) => ({
      tool,
      args: args ?? rawArgs ?? null,
      ...flags.details && { turn, error },
    }));
    print(renderJson(printed));
    noteTextCalls(trace.textCalls);
    const errored = calls.filter(({ error }) => error).length;
    const unread = calls.filter(({ args }) => !args).length;
    if (flags.asExpected && unread > 0) {
      printNotice(`note: only the name is expected of ${count(unread, "call")} whose arguments cannot be read.`);
    } else if (!flags.asExpected && !flags.details && errored > 0) {
      printNotice(`note: ${count(errored, "call")} ended in an error. --details shows which.`);
    }
    return EXIT.pass;
  },
};

async function checkPattern(pattern: string): Promise<void> {
  const { errorPatternField } = await import("../../core/cases/calls/options.ts");
  const problem = errorPatternField.safeParse(pattern).error?.issues[0];
  if (problem) throw new InputError(`--error-pattern: ${problem.message}`);
}

/** Nothing is forbidden or expected here, so a text that looks like a call is no reason to refuse. */
function noteTextCalls([first]: readonly TextCall[]): void {
  if (first) printNotice(`note: ${first.fault.message}`);
}

async function withErrors(traces: Call[][], pattern: string | undefined): Promise<(readonly Call[])[]> {
  const { mapGuarded } = await import("../../core/matching/guard.ts");
  const { hasFailed } = await import("../../core/trials/failure.ts");
  return mapGuarded(traces, (calls) => calls.map((call) => ({ ...call, error: hasFailed(call, pattern) })));
}

/** A case for each id, with the user's first message and the calls of its first run. */
async function printCases(path: string, errorPattern: string | undefined): Promise<ExitCode> {
  const { readExport } = await import("../../core/trials/export.ts");
  const { asExpected } = await import("../../core/results/agent/as_expected.ts");
  const inputs = new Map<string, unknown>();
  const continued = new Set<string>();
  const runs = await readExport(pathSource(path), errorPattern !== undefined, {}, (id, sent) => {
    if (inputs.has(id)) return;
    inputs.set(id, sent[0]);
    // A log of requests repeats the first message in each.
    if (sent.some((message) => message !== sent[0])) continued.add(id);
  });
  const refusals: InputError[] = [];
  const readable = [...runs].flatMap(([id, trials]) => {
    const run = trials.find((run) => run instanceof InputError) ?? trials[0];
    if (!(run instanceof InputError)) return { id, ...run };
    refusals.push(run);
    return [];
  });
  if (readable.length === 0) throw refusals[0];
  const traces = await withErrors(readable.map(({ calls }) => calls), errorPattern);
  const cases = readable.map(({ id }, at) => {
    return { id, traceId: id, input: inputs.get(id), errorPattern, expected: traces[at].map(asExpected) };
  });
  print(renderJson(cases));
  noteTextCalls(readable.flatMap(({ textCalls = [] }) => textCalls));
  const unasked = cases.filter(({ input }) => input === undefined).length;
  if (unasked > 0) {
    printNotice(`note: found no message from the user for ${count(unasked, "case")}. Add an input to ask a target.`);
  }
  const longer = cases.filter(({ id }) => continued.has(id)).length;
  if (longer > 0) {
    printNotice(`note: the user wrote again in ${count(longer, "case")}. The input is only the first message.`);
  }
  if (refusals.length > 0) {
    printNotice(
      `note: left out ${count(refusals.length, "trace")} that cannot be read. The first: ${refusals[0].problems[0]}`,
    );
  }
  return EXIT.pass;
}
