import {
  type Block,
  type Cell,
  deciding,
  figure,
  lead,
  left,
  linked,
  note,
  right,
  table,
  under,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { count, percent, range, signed } from "../../base/text.ts";
import { UNIT_RANGE } from "../../scores/table.ts";
import { missLines, queryBlocks, queryCell, readingLines, SHOWN_QUERIES } from "../retrieval/describe.ts";
import { cutoffOf, QUERY } from "../retrieval/scores.ts";
import { BUDGETS } from "./budgets.ts";
import type { ComparisonResult } from "./result.ts";

export function comparisonBlocks(comparison: ComparisonResult): Block[] {
  const { metric, configs, bootstrap: { samples, seed }, pairs, settings } = comparison;
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const hasWinner = !unevenness(configs) && pairs.slice(0, configs.length - 1).every(({ significant }) => significant);
  // A comparison's short report is its ranking alone.
  const scored = queryBlocks(comparison, `; ${samples} resamples, seed ${seed}`).map((one) => ({
    ...one,
    isLead: false,
  }));
  const facts = configs.flatMap((config) => {
    const missing = totalOf(config, "missingFromRun");
    return [
      ...missing ? [`${count(missing, ...QUERY)} missing, scored 0.`] : [],
      ...readingLines(config.facts),
      ...missLines(config.facts, settings),
    ].map((line) => note(`${config.name}: ${line}`));
  });
  return [
    ...lead([note(comparison.summary, hasWinner ? "good" : "warning"), ...configTable(comparison)]),
    ...under("What was scored and missed", [...scored, ...facts]),
    ...under(
      "Other metrics",
      table(
        [left("other metrics"), ...configs.map(({ name }) => right(name))],
        others.sort((a, b) => (cutoffOf(b) || Infinity) - (cutoffOf(a) || Infinity) || 0),
        (name) => [name, ...configs.map(({ metrics }) => figure(metrics[name]))],
        { label: "Other metrics", limit: 5 },
      ),
    ),
  ];
}

function configTable({ metric, configs, bootstrap, pairs, winner, cheapest }: ComparisonResult): Block[] {
  const budgets = BUDGETS.filter(({ key }) => configs.some((config) => config[key] !== undefined));
  const hasK = configs[0].k !== undefined;
  const standing = (name: string): Cell => {
    if (name === winner) return { text: "best", tone: "good" };
    const pair = pairs.find(({ a, b }) => a === winner && b === name);
    const text = pair ? pair.significant ? "worse" : "cannot tell" : "-";
    const cell: Cell = name === cheapest ? { text: `${text}, cheapest`, tone: "good" } : text;
    return linked(cell, { variant: winner, against: name });
  };
  return table(
    [
      left("config"),
      ...hasK ? [right("k")] : [],
      deciding(right(metric)),
      right(`${percent(bootstrap.confidence)} interval`),
      ...budgets.map(({ title }) => right(title)),
      deciding(left("verdict")),
    ],
    configs,
    (config) => [
      `${config.rank}. ${config.name}`,
      ...hasK ? [figure(config.k, String)] : [],
      { ...figure(config.interval.mean), plot: { kind: "bar", scale: UNIT_RANGE, interval: config.interval } },
      range(config.interval),
      ...budgets.map(({ key, text }) => figure(config[key], text)),
      standing(config.name),
    ],
    { label: `Ranking on ${metric}`, limit: Infinity },
  );
}

export function moverBlocks({ winner, runnerUp, movers, perQuery }: ComparisonResult): Block[] {
  return table(
    [left("moved most"), right(winner), right(runnerUp), deciding(right("gap"))],
    movers.slice(0, SHOWN_QUERIES),
    (mover) => [
      queryCell(perQuery.find(({ queryId }) => queryId === mover.queryId) ?? mover),
      figure(mover.winner),
      figure(mover.runnerUp),
      figure(mover.delta, signed),
    ],
  );
}

/** Queries that a run lacks score 0, so its rank may say only that it was cut short. */
export function unevenness(runs: readonly { name: string; missingFromRun: string[] }[]): string | undefined {
  const lackedByAll =
    runs.map(({ missingFromRun }) => new Set(missingFromRun)).reduce((a, b) => a.intersection(b)).size;
  const short = runs.filter(({ missingFromRun }) => missingFromRun.length > lackedByAll);
  if (short.length === 0) return undefined;
  const lacks = short.map(({ name, missingFromRun }) =>
    `${name} lacks ${count(missingFromRun.length - lackedByAll, ...QUERY)}`
  );
  return `${runs[0].name} has the highest mean, but ${lacks.join(" and ")} that another run has, which count as 0. ` +
    "Run them all on the same queries.";
}
