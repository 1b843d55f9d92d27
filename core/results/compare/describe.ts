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
import { clip, count, percent, range, signed } from "../../base/text.ts";
import { UNIT_RANGE } from "../../scores/table.ts";
import { shareText } from "../../scores/unjudged.ts";
import { skippedNote, strayBlocks } from "../retrieval/describe.ts";
import { CUT, cutoffText, readingLines, settingsLines } from "../retrieval/explain.ts";
import { cutoffOf, QUERY } from "../retrieval/scores.ts";
import { BUDGETS } from "./budgets.ts";
import type { ComparisonResult } from "./result.ts";
import { unevenness } from "./uneven.ts";

const MOVERS = 5;

export function comparisonBlocks(comparison: ComparisonResult): Block[] {
  const { metric, configs, bootstrap, pairs } = comparison;
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const hasWinner = !unevenness(configs) && pairs.slice(0, configs.length - 1).every(({ significant }) => significant);
  const scored = `${count(comparison.queries, ...QUERY)} scored, ${totalOf(comparison, "skippedQueries")} skipped; ` +
    `${bootstrap.samples} resamples, seed ${bootstrap.seed}.`;
  return [
    ...lead([note(comparison.summary, hasWinner ? "good" : "warning"), ...configTable(comparison)]),
    ...under("What was scored and missed", [
      note(scored),
      ...strayBlocks(comparison),
      ...skippedNote(comparison),
      ...factLines(comparison).map((line) => note(line)),
      ...missTable(comparison),
    ]),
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

function factLines({ settings, configs }: ComparisonResult): string[] {
  const ofRuns = configs.flatMap((config) => {
    const missing = totalOf(config, "missingFromRun");
    const lines = [...missing ? [`${count(missing, ...QUERY)} missing, scored 0.`] : [], ...readingLines(config.facts)];
    return lines.map((line) => `${config.name}: ${line}`);
  });
  return [...settingsLines(settings), ...ofRuns];
}

function missTable({ configs }: ComparisonResult): Block[] {
  const share = configs.some(({ facts }) => facts?.judgedShare !== undefined) ? [right("judged share of top 10")] : [];
  const cut = configs.some(({ facts }) => facts?.cutSnippets) ? [right(CUT)] : [];
  const cutoff = cutoffText(configs[0].facts?.metric);
  return table(
    [left(`misses of ${cutoff}`), right("ranked too low"), ...cut, right("never retrieved"), ...share],
    configs.filter(({ facts }) => facts),
    ({ name, facts }) => [
      name,
      figure(facts!.rankedTooLow, String),
      ...cut.map(() => figure(facts!.cutSnippets ?? 0, String)),
      figure(facts!.neverRetrieved - (facts!.cutSnippets ?? 0) - (facts!.straySnippets ?? 0), String),
      ...share.map(() => figure(facts!.judgedShare, shareText)),
    ],
    { label: `Misses of ${cutoff}`, limit: Infinity },
  );
}

export function moverBlocks({ winner, runnerUp, movers, perQuery }: ComparisonResult): Block[] {
  const shown = movers.slice(0, MOVERS).map((mover) => ({
    ...mover,
    text: perQuery.find(({ queryId }) => queryId === mover.queryId)?.text,
  }));
  const question = shown.some(({ queryId, text }) => text && text !== queryId) ? [left("question")] : [];
  return table(
    [left("moved most"), right(winner), right(runnerUp), deciding(right("gap")), ...question],
    shown,
    (mover) => [
      linked(mover.queryId, { id: mover.queryId }),
      figure(mover.winner),
      figure(mover.runnerUp),
      figure(mover.delta, signed),
      ...question.map(() => clip(mover.text ?? "", 50)),
    ],
  );
}
