import {
  type Block,
  caseHeading,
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
import { clip, count, decimal, percent, range, signed } from "../../base/text.ts";
import { pairBlocks } from "../../scores/ranking.ts";
import { UNIT_RANGE } from "../../scores/table.ts";
import { shareText } from "../../scores/unjudged.ts";
import { skippedNote } from "../retrieval/describe.ts";
import { CUT, evidenceBlocks, readingLines, settingsLines } from "../retrieval/explain.ts";
import { cutoffOf, QUERY } from "../retrieval/scores.ts";
import type { ComparisonResult } from "./result.ts";
import { unevenness } from "./uneven.ts";

const MOVERS = 5;

export function comparisonBlocks(comparison: ComparisonResult): Block[] {
  const { metric, configs, bootstrap, pairs } = comparison;
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const hasWinner = !unevenness(configs) && pairs.slice(0, configs.length - 1).every(({ significant }) => significant);
  return [
    ...lead([note(comparison.summary, hasWinner ? "good" : "warning")]),
    note(
      `${count(comparison.queries, ...QUERY)} scored, ${totalOf(comparison, "skippedQueries")} skipped; ` +
        `${bootstrap.samples} resamples, seed ${bootstrap.seed}.`,
    ),
    ...skippedNote(comparison),
    ...factLines(comparison).map((line) => note(line)),
    ...lead(table(
      [
        left("config"),
        deciding(right(metric)),
        right(`${percent(bootstrap.confidence)} interval`),
        right("missing queries"),
      ],
      configs,
      (config) => [
        `${config.rank}. ${config.name}`,
        { ...figure(config.interval.mean), plot: { kind: "bar", scale: UNIT_RANGE, interval: config.interval } },
        range(config.interval),
        figure(totalOf(config, "missingFromRun"), String),
      ],
      { label: `Ranking on ${metric}`, limit: Infinity },
    )),
    ...pairBlocks(pairs, bootstrap.confidence, totalOf(comparison, "pairs")),
    ...missTable(comparison),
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

export function factLines({ settings, configs }: ComparisonResult): string[] {
  const ofRuns = configs.flatMap(({ name, facts }) => readingLines(facts).map((line) => `${name}: ${line}`));
  return [...settingsLines(settings), ...ofRuns];
}

function missTable({ configs }: ComparisonResult): Block[] {
  const share = configs.some(({ facts }) => facts?.judgedShare !== undefined) ? [right("judged share of top 10")] : [];
  const cut = configs.some(({ facts }) => facts?.cutSnippets) ? [right(CUT)] : [];
  return table(
    [left("misses of the top 10"), right("ranked too low"), ...cut, right("never retrieved"), ...share],
    configs.filter(({ facts }) => facts),
    ({ name, facts }) => [
      name,
      figure(facts!.rankedTooLow, String),
      ...cut.map(() => figure(facts!.cutSnippets ?? 0, String)),
      figure(facts!.neverRetrieved - (facts!.cutSnippets ?? 0), String),
      ...share.map(() => figure(facts!.judgedShare, shareText)),
    ],
    { label: "Misses of the top 10", limit: Infinity },
  );
}

export function explainCompared({ perQuery, explain, configs, metric }: ComparisonResult, asked: string): Block[] {
  const withId = (id?: string) => perQuery.find(({ queryId }) => queryId === id);
  const query = withId(asked) ?? withId(explain);
  if (!query) return [];
  return [
    ...caseHeading(query.queryId, query.text),
    ...configs.flatMap(({ name }, at) => [
      note(`${name}: ${metric} ${decimal(query.values[at])}`),
      ...evidenceBlocks(query.evidence?.[at] ?? {}, name),
    ]),
  ];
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
