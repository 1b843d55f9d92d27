import { basename, dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { DEFAULT_CUTOFFS, expandMetrics, usageOf } from "../../core/ranking/measure.ts";
import { METRICS } from "../../core/ranking/metrics/table.ts";
import type { Scoring } from "../../core/results/retrieval/job.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { choiceFlag, type CliCommand, commaList, MARGIN_FLAG, numberFlag } from "../command.ts";
import { defineReadingFlags, type ReadingFlags, readingOf, runsOf } from "../retrieval_flags.ts";
import { defineBaselineRunFlags, defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

const METRIC_HELP = METRICS.map((metric) => `  ${usageOf(metric).padEnd(13)}${metric.summary}`).join("\n");

export const command: CliCommand = {
  define(command) {
    defineReadingFlags(command).description("score one run against qrels, or compare several")
      .argument("<qrels>", "the relevance judgments")
      .argument("<run...>", "one run to score or several to compare; - is stdin")
      .option("-k, --k <list>", `cutoffs (default: ${DEFAULT_CUTOFFS})`, cutoffs)
      .option("--metrics <list>", "such as ndcg@10,recall@4000chars; runs are compared on the first", commaList)
      .option("--level <grade>", "the lowest grade that is relevant (default: any above 0)", numberFlag)
      .addOption(choiceFlag("--empty-queries <rule>", "those with nothing relevant (default: skip)", ["skip", "zero"]))
      .addOption(choiceFlag("--labels <kind>", "which count when there are both (default: ids)", ["ids", "snippets"]))
      .option(...MARGIN_FLAG)
      .option("--judged-only", "drop unjudged hits before scoring, as trec_eval -J does")
      .addHelpText("after", `\nMetrics:\n${METRIC_HELP}`);
    defineBaselineRunFlags(defineScoringFlags(command));
  },

  async run(path: string, runs: string[], flags: ScoringFlags & ReadingFlags & Scoring) {
    const { k, metrics, level, emptyQueries, labels, judgedOnly } = flags;
    const qrels = pathSource(path, flags.fields);
    const scoring = { qrels, k, metrics, level, emptyQueries, labels, judgedOnly, ...readingOf(flags) };
    if (runs.length === 1 && flags.margin !== undefined) {
      throw new InputError("--margin chooses between runs. Give two or more, or leave it out.");
    }
    const names = configNames(runs);
    const sources = runsOf(runs, flags);
    const section = runs.length === 1 ? { retrieval: { ...scoring, ...sources[0] } } : {
      compare: {
        ...scoring,
        metric: metrics && expandMetrics(metrics.slice(0, 1), k).at(-1),
        configs: sources.map((source, index) => ({ name: names[index], ...source })),
      },
    };
    return await scoreAndReport(await buildSuite({ name: "retrieval", ...section }), flags);
  },
};

function cutoffs(value: string, earlier: number[] = []): number[] {
  return [...earlier, ...commaList(value).map(numberFlag)];
}

/** The shortest way of naming files that tells them all apart. */
function configNames(paths: readonly string[]): string[] {
  const stem = (path: string): string => basename(path).replace(/(?<=.)(\.[a-z]\w*)?(\.gz)?$/i, "");
  const inFolder = (path: string): string => join(basename(dirname(path)), stem(path));
  const files = paths.map((path) => pathSource(path).name);
  return [stem, (path: string) => basename(path), inFolder].map((name) => files.map(name))
    .find((names) => new Set(names).size === files.length) ?? files;
}
