import { Command, CommanderError } from "commander";
import { InputError } from "../../core/base/error.ts";
import type { Summary } from "../../core/results/runs/summary.ts";
import { GATE_KINDS } from "../../core/scores/gates/settings.ts";
import type { SweepFlags } from "../../harness/sweep/flags.ts";
import { command, sweepAndReport } from "../commands/sweep.ts";
import type { Inputs } from "./inputs.ts";
import type { Outcome } from "./outcome.ts";

/** Flags that give no verdict, or for which the action has an input. */
const REFUSED_FLAGS = /^--(?:config|baseline|dry-run|list-tools|format|report|report-format)(?:=|$)/;

/** Does what `evalsmith sweep` does, and fills in `outcome` as far as it gets. */
export async function runSweepStep(inputs: Inputs, outcome: Outcome): Promise<void> {
  const { problems, written } = await sweepAndReport(flagsOf(inputs), inputs.output, ({ report, runsFile }) => {
    outcome.report = report;
    outcome.values = report && { "runs-file": runsFile, ...valuesOf(report.data) };
    outcome.gates = report && [...report.data.gates, ...report.data.baseline?.gates ?? []];
  });
  outcome.problems = problems;
  outcome.written = written;
}

function flagsOf({ sweep, sweepArgs, live, gates }: Inputs): SweepFlags {
  const { baseline, acceptChanges } = gates;
  const flagOf = (kind: string): string => `--${kind.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
  const refused = sweepArgs.find((arg) => REFUSED_FLAGS.test(arg));
  if (refused) {
    throw new InputError(`the input sweep-args cannot have ${refused}. Use the action's own inputs, or a run step.`);
  }
  const parser = new Command().helpOption(false).exitOverride().configureOutput({ writeErr() {} });
  command.define(parser);
  try {
    parser.parse([
      `--config=${sweep}`,
      ...GATE_KINDS.flatMap((kind) => gates[kind]?.map((gate) => `${flagOf(kind)}=${gate}`) ?? []),
      ...acceptChanges ? ["--accept-changes"] : [],
      ...baseline === undefined ? [] : [`--baseline=${baseline}`],
      ...recordingFlags(live),
      ...sweepArgs,
    ], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new InputError(`the input sweep-args: ${error.message.replace(/^error: /, "").replaceAll("\n", " ")}`);
  }
  return parser.opts();
}

/** As for a suite, a recording is replayed unless the step is live. With no recording, a sweep always asks its models. */
function recordingFlags({ recording, live, reuse, maxCost }: Inputs["live"]): string[] {
  if (reuse && !live) throw new InputError("the input reuse asks for missing replies, which needs live: true. Add it.");
  return [
    recording !== undefined && `--recording=${recording}`,
    recording !== undefined && !live && "--offline",
    reuse && "--reuse",
    maxCost !== undefined && `--max-cost=${maxCost}`,
  ].filter((flag) => typeof flag === "string");
}

function valuesOf({ profiles }: Summary): Outcome["values"] {
  const metrics = profiles.map(({ name, models }) => [
    name,
    Object.fromEntries(models.map((model) => [model.model, {
      score: model.score?.mean,
      pass_rate: model.pass_rate?.mean,
      tool_use_rate: model.tool_use_rate ?? undefined,
      tool_success_rate: model.tool_success_rate ?? undefined,
      context_recall: model.context_recall,
    }])),
  ]);
  const winners = new Set(profiles.map(({ verdict }) => verdict?.winner));
  return { metrics: JSON.stringify(Object.fromEntries(metrics)), winner: winners.size === 1 ? [...winners][0] : null };
}
