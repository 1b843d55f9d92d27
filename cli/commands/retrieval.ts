import { basename, dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { expandMetrics, usageOf } from "../../core/ranking/measure.ts";
import { METRICS } from "../../core/ranking/metrics.ts";
import { scoringFields } from "../../core/results/retrieval/job.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { type CliCommand, MARGIN_FLAG } from "../command.ts";
import { defineKeyFlags, keysIn } from "../key_flags.ts";
import { defineTextFlags, sourcesOf, type TextFlags } from "../retrieval_flags.ts";
import { defineBaselineRunFlags, defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

const METRIC_HELP = METRICS.map((metric) => `  ${usageOf(metric).padEnd(13)}${metric.summary}`).join("\n");

export const command: CliCommand = {
  define(command) {
    command.description("score one run against qrels, or compare several on the first metric")
      .argument("<qrels>", "the relevance judgments")
      .argument("<run...>", "one run to score or several to compare; - is stdin")
      .option(...MARGIN_FLAG)
      .addHelpText("after", `\nMetrics:\n${METRIC_HELP}`);
    defineBaselineRunFlags(defineScoringFlags(defineKeyFlags(defineTextFlags(command), scoringFields)));
  },

  async run(qrels: string, paths: string[], flags: ScoringFlags & TextFlags) {
    if (paths.length === 1 && flags.margin !== undefined) {
      throw new InputError("--margin chooses between runs. Give two or more, or leave it out.");
    }
    const { runs, ...job } = { ...sourcesOf(qrels, paths, flags), ...keysIn(flags, scoringFields) };
    const names = configNames(paths);
    const section = runs.length === 1 ? { retrieval: { ...job, ...runs[0] } } : {
      compare: {
        ...job,
        metric: job.metrics && expandMetrics(job.metrics.slice(0, 1), job.k).at(-1),
        configs: runs.map((run, index) => ({ name: names[index], ...run })),
      },
    };
    return await scoreAndReport(await buildSuite({ name: "retrieval", ...section }), flags);
  },
};

/** The shortest way of naming files that tells them all apart. */
function configNames(paths: readonly string[]): string[] {
  const stem = (path: string): string => basename(path).replace(/(?<=.)(\.[a-z]\w*)?(\.gz)?$/i, "");
  const inFolder = (path: string): string => join(basename(dirname(path)), stem(path));
  const files = paths.map((path) => pathSource(path).name);
  return [stem, (path: string) => basename(path), inFolder].map((name) => files.map(name))
    .find((names) => new Set(names).size === files.length) ?? files;
}
