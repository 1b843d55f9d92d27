import { pathSource } from "../../core/input/source.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import type { CliCommand } from "../command.ts";
import { defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

export const command: CliCommand = {
  define: (command) =>
    defineScoringFlags(
      command.description("run a suite and its gates").argument("[config]", "the suite file", "evalsmith.yaml"),
    ),
  run: async (config: string, flags: ScoringFlags) => scoreAndReport(await loadSuite(pathSource(config)), flags),
};
