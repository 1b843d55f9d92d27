import { type Block, figure, left, note, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { count, percent, range, signed } from "../../base/text.ts";
import { pairBlocks } from "../../scores/ranking.ts";
import { UNIT_RANGE } from "../../scores/table.ts";
import { skippedNote } from "../retrieval/describe.ts";
import { cutoffOf, QUERY } from "../retrieval/scores.ts";
import type { ComparisonResult } from "./result.ts";

const MOVERS = 5;

export function comparisonBlocks(comparison: ComparisonResult): Block[] {
  const { metric, configs, bootstrap, pairs } = comparison;
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const hasWinner = pairs.slice(0, configs.length - 1).every(({ significant }) => significant);
  return [
    note(comparison.summary, hasWinner ? "good" : "warning"),
    note(
      `${count(comparison.queries, ...QUERY)} scored, ${totalOf(comparison, "skippedQueries")} skipped; ` +
        `${bootstrap.samples} resamples, seed ${bootstrap.seed}.`,
    ),
    ...skippedNote(comparison),
    ...table(
      [left("config"), ...[metric, `${percent(bootstrap.confidence)} interval`, "missing queries"].map(right)],
      configs,
      (config) => [
        `${config.rank}. ${config.name}`,
        { ...figure(config.interval.mean), plot: { kind: "bar", scale: UNIT_RANGE, interval: config.interval } },
        range(config.interval),
        figure(totalOf(config, "missingFromRun"), String),
      ],
      { label: `Ranking on ${metric}`, limit: Infinity },
    ),
    ...pairBlocks(pairs, bootstrap.confidence, totalOf(comparison, "pairs")),
    ...table(
      [left("other metrics"), ...configs.map(({ name }) => right(name))],
      others.sort((a, b) => (cutoffOf(b) || Infinity) - (cutoffOf(a) || Infinity) || 0),
      (name) => [name, ...configs.map(({ metrics }) => figure(metrics[name]))],
      { label: "Other metrics", limit: 5 },
    ),
  ];
}

export function moverBlocks({ winner, runnerUp, movers }: ComparisonResult): Block[] {
  return table(
    [left("moved most"), right(winner), right(runnerUp), right("gap")],
    movers.slice(0, MOVERS),
    (mover) => [mover.queryId, figure(mover.winner), figure(mover.runnerUp), figure(mover.delta, signed)],
  );
}
