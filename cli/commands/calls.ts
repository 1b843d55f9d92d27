import { pathSource } from "../../core/input/source.ts";
import { renderJson } from "../../core/report/json.ts";
import { count } from "../../core/base/text.ts";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";
import { print, printNotice } from "../terminal.ts";

interface CallsFlags {
  asExpected?: boolean;
  details?: boolean;
  traceId?: string;
}

export const command: CliCommand = {
  define: (command) =>
    command.description("print the tool calls in a trace, as JSON")
      .argument("<trace>", "the agent's log, from any common SDK; - is stdin")
      .option("--as-expected", "print an expected file that this trace passes")
      .option("--details", "add each call's turn, and whether its result was an error")
      .option("--trace-id <id>", "which trace to read from a span file that holds several"),

  async run(path: string, flags: CallsFlags) {
    const { readTraceData, traceOf } = await import("../../core/sections/agent/trace.ts");
    const { asExpected } = await import("../../core/sections/agent/as_expected.ts");
    const { calls } = traceOf(await readTraceData(pathSource(path)), flags.traceId);
    const printed = flags.asExpected ? calls.map(asExpected) : calls.map(({ tool, args, rawArgs, turn, error }) => ({
      tool,
      args: args ?? rawArgs ?? null,
      ...flags.details && { turn, error },
    }));
    print(renderJson(printed));
    const errored = calls.filter(({ error }) => error).length, unread = calls.filter(({ args }) => !args).length;
    if (flags.asExpected && unread > 0) {
      printNotice(`note: only the name is expected of ${count(unread, "call")} whose arguments cannot be read.`);
    } else if (!flags.asExpected && !flags.details && errored > 0) {
      printNotice(`note: ${count(errored, "call")} ended in an error. --details shows which.`);
    }
    return EXIT.pass;
  },
};
