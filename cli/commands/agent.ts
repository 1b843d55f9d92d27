import { InputError } from "../../core/base/error.ts";
import { errorPatternField, optionFields, traceIdField } from "../../core/cases/calls/options.ts";
import { pathSource } from "../../core/input/source.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { type CliCommand, FIELDS_FLAG, optionalSource } from "../command.ts";
import { defineKeyFlags, keysIn } from "../key_flags.ts";
import { defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

const KEYS = { ...optionFields, errorPattern: errorPatternField, traceId: traceIdField };

export const command: CliCommand = {
  define(command) {
    command.description("check an agent's tool calls against the expected ones")
      .usage("[options] <trace> <expected>")
      .argument("[trace]", "the agent's log, in any format that `calls` reads; - is stdin")
      .argument("[expected]", "the expected calls; `calls --as-expected` writes a start")
      .option("--cases <file>", "in place of both: a list of {id, trace, expected}, or a sheet of cases")
      .option(...FIELDS_FLAG)
      .option("--traces <file>", "with --cases: one export of many runs, paired by each case's traceId or id");
    defineScoringFlags(defineKeyFlags(command, KEYS));
  },

  async run(
    trace: string | undefined,
    expected: string | undefined,
    flags: ScoringFlags & { cases?: string; traces?: string },
  ) {
    const { cases } = flags;
    if (cases === undefined ? expected === undefined : trace !== undefined) {
      throw new InputError("give a trace and an expected file, or --cases FILE alone. See evalsmith agent --help.");
    }
    if (trace === "-" && expected === "-") throw new InputError("stdin can be read only once. Give one as a file.");
    const files = cases === undefined
      ? { trace: pathSource(trace!), expected: pathSource(expected!, flags.fields) }
      : { cases: pathSource(cases, flags.fields) };
    const agent = { ...files, traces: optionalSource(flags.traces), ...keysIn(flags, KEYS) };
    return await scoreAndReport(await buildSuite({ name: "agent", agent }), flags);
  },
};
