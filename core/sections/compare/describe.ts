import type { ComparisonResult } from "../retrieval/result.ts";
import { type Block, heading, left, note, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { count, decimal, percent, pText, range, signed } from "../../base/text.ts";
import { skippedNote } from "../retrieval/describe.ts";

/** Further metrics get columns only while the table stays readable. */
const OTHER_METRICS = 5;
const MOVERS = 5;

export function comparisonBlocks(comparison: ComparisonResult): Block[] {
  const { metric, configs, bootstrap, winner, runnerUp } = comparison;
  const intervalColumn = right(`${percent(bootstrap.confidence)} interval`);
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const shown = others.length > OTHER_METRICS ? [] : others;
  return [
    heading(`Comparison on ${metric}`),
    note(
      `${count(comparison.queries, "query", "queries")} scored, ${totalOf(comparison, "skippedQueries")} skipped; ` +
        `${bootstrap.samples} resamples, seed ${bootstrap.seed}.`,
    ),
    ...skippedNote(comparison),
    ...table(
      [right("rank"), left("config"), right(metric), intervalColumn, ...shown.map(right), right("missing queries")],
      configs,
      (config) => [
        String(config.rank),
        config.name,
        decimal(config.interval.mean),
        range(config.interval),
        ...shown.map((name) => decimal(config.metrics[name])),
        String(totalOf(config, "missingFromRun")),
      ],
      { limit: Infinity },
    ),
    ...table(
      [left("pair"), right("gap"), intervalColumn, right("p (Holm)"), right("wins/ties/losses"), left("verdict")],
      comparison.pairs,
      (pair) => [
        `${pair.a} vs ${pair.b}`,
        signed(pair.delta.mean),
        range(pair.delta),
        pText(pair.pValue),
        `${pair.wins}/${pair.ties}/${pair.losses}`,
        pair.significant ? { text: "significant", tone: "good" } : { text: "cannot tell", tone: "warning" },
      ],
      { total: totalOf(comparison, "pairs") },
    ),
    ...table(
      [left("moved most"), right(winner), right(runnerUp), right("gap")],
      comparison.movers.slice(0, MOVERS),
      (mover) => [mover.queryId, decimal(mover.winner), decimal(mover.runnerUp), signed(mover.delta)],
    ),
    note(comparison.summary, comparison.significant ? "good" : "warning"),
  ];
}
