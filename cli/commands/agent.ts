import { InputError } from "../../core/base/error.ts";
import { EXTRA_RULES, type Options, ORDER_NAMES, ORDERS } from "../../core/cases/calls/options.ts";
import { pathSource } from "../../core/input/source.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { choiceFlag, type CliCommand, FIELDS_FLAG, numberFlag, optionalSource } from "../command.ts";
import { defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

const ORDER_HELP = ORDER_NAMES.map((name) => `  ${name.padEnd(9)}${ORDERS[name]}`).join("\n");

interface AgentFlags extends ScoringFlags, Options {
  cases?: string;
  traces?: string;
  traceId?: string;
}

export const command: CliCommand = {
  define: (command) =>
    defineScoringFlags(
      command.description("check an agent's tool calls against the expected ones")
        .usage("[options] <trace> <expected>")
        .argument("[trace]", "the agent's log, in any format that `calls` reads; - is stdin")
        .argument("[expected]", "the expected calls; `calls --as-expected` writes a start")
        .option("--cases <file>", "in place of both: a list of {id, trace, expected}, or a sheet of cases")
        .option(...FIELDS_FLAG)
        .option("--traces <file>", "with --cases: one export of many runs, paired by each case's traceId or id")
        .addOption(choiceFlag("--order <order>", "how order counts (default: strict)", ORDER_NAMES))
        .addOption(choiceFlag("--extra <rule>", "unexpected calls (default: fail for strict, else allow)", EXTRA_RULES))
        .option("--ignore <globs>", "tools to leave out of both sides; repeatable", globList)
        .option("--forbid <globs>", "tools that fail the run if called; repeatable", globList)
        .option("--max-calls <n>", "the most calls allowed, not counting ignored ones", numberFlag)
        .option("--error-pattern <regex>", "a call whose result's text matches this counts as errored")
        .option("--trace-id <id>", "which trace to read from a span file that holds several")
        .addHelpText("after", `\nOrders:\n${ORDER_HELP}`),
    ),

  async run(trace: string | undefined, expected: string | undefined, flags: AgentFlags) {
    const { cases, traceId, order, extra, ignore, forbid, maxCalls, errorPattern } = flags;
    if (cases === undefined ? expected === undefined : trace !== undefined) {
      throw new InputError("give a trace and an expected file, or --cases FILE alone. See evalsmith agent --help.");
    }
    if (trace === "-" && expected === "-") throw new InputError("stdin can be read only once. Give one as a file.");
    const files = cases === undefined
      ? { trace: pathSource(trace!), expected: pathSource(expected!, flags.fields) }
      : { cases: pathSource(cases, flags.fields) };
    const traces = optionalSource(flags.traces);
    const agent = { ...files, traces, traceId, order, extra, ignore, forbid, maxCalls, errorPattern };
    return await scoreAndReport(await buildSuite({ name: "agent", agent }), flags);
  },
};

/** Splits at commas, but not those of `{a,b}`. */
function globList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/,(?![^{]*\})/)];
}
