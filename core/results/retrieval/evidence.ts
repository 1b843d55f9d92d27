import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { nfc } from "../../matching/text.ts";
import { depthOf, type Measure } from "../../ranking/measure.ts";
import { isRelevant, within } from "../../ranking/ranking.ts";
import { excerptOf, readCorpus } from "../../ranking/records/texts.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { ALL_SHOWN_UP_TO, keepAmongTop, TOP } from "../../ranking/top.ts";
import { MISSES } from "./explain.ts";
import type { QuerySet } from "./query_set.ts";
import type { QueryEvidence, RunFacts } from "./result.ts";
import { cutoffOf } from "./scores.ts";

type ShownMiss = Required<QueryEvidence>["missed"][number];

/** When not all queries keep their evidence, this many of each kind that matters do. */
const KEPT = 2_000;

export function excerptLength(queries: number): number {
  return queries > ALL_SHOWN_UP_TO ? 60 : 200;
}

/** A run, with the corpus that it searched and the deciding metric, at whose cutoff misses are counted. */
export interface ShownRun {
  run: PlacedRun;
  corpus?: Source;
  inHand: Measure;
}

/** By a query's position, its evidence in each run. If some must go, the lowest in each of `interests` stay. */
export async function evidenceIn(
  queries: QuerySet,
  runs: readonly ShownRun[],
  interests: readonly Float64Array[],
  context: RunContext,
): Promise<Map<number, QueryEvidence[]>> {
  const { scored, explained } = queries;
  const all = [...scored.keys()];
  const lowest = (values: Float64Array): number[] => all.toSorted((a, b) => values[a] - values[b]).slice(0, KEPT);
  const kept = all.length > ALL_SHOWN_UP_TO ? [interests.flatMap(lowest), explained ?? []].flat() : all;
  const evidence = new Map(kept.map((at) => [at, runs.map((run) => evidenceOf(queries, run, scored[at].index))]));
  for (const [corpus, sides] of Map.groupBy(runs.keys(), (side) => runs[side].corpus)) {
    if (!corpus) continue;
    const shown = [...evidence.values()].flatMap((own) => sides.flatMap((side) => [own[side].top!, own[side].missed!]));
    await addExcerpts(shown.flat(), corpus, excerptLength(all.length), context);
  }
  return evidence;
}

function evidenceOf(queries: QuerySet, { run, inHand }: ShownRun, index: number): QueryEvidence {
  const { qrels: { starts, grades, docs }, settings, strays } = queries;
  const missed: number[] = [];
  let outside = 0;
  const rankOf = (judgment: number): number => run.ranks[judgment] || Infinity;
  const mattersMore = (a: number, b: number): boolean =>
    grades[a] === grades[b] ? rankOf(a) < rankOf(b) : grades[a] > grades[b];
  for (let judgment = starts[index]; judgment < starts[index + 1]; judgment++) {
    if (!isRelevant(grades[judgment], settings.level) || rankOf(judgment) <= TOP) continue;
    outside++;
    keepAmongTop(missed, judgment, mattersMore);
  }
  const missOf = (at: number): ShownMiss => {
    const miss = { id: docs.text(at), grade: grades[at], rank: run.ranks[at] || null };
    if (strays?.has(at)) return { ...miss, stray: true };
    return !miss.rank && run.cut?.has(at) ? { ...miss, cut: true } : miss;
  };
  const evidence: QueryEvidence = { top: run.topOf(index), missed: missed.map(missOf) };
  const cutoff = cutoffIn({ run, inHand }, index);
  if (outside > TOP) {
    const counts = Object.entries(countMisses(queries, run, index, Math.max(cutoff, TOP))).filter(([, total]) => total);
    evidence.allMissed = Object.fromEntries(counts.map(([kind, total]) => [Reflect.get(MISSES, kind), total]));
  }
  if (inHand.chars) evidence.cutoff = cutoff;
  return evidence;
}

function cutoffIn({ run, inHand }: ShownRun, query: number): number {
  const depth = depthOf(inHand, run.lengths?.[query]);
  return Number.isFinite(depth) ? depth : TOP;
}

/** Adds a query's relevant documents or snippets outside the cutoff to `counts`, by kind. */
function countMisses(
  { qrels: { starts, grades }, settings, strays }: QuerySet,
  { ranks, cut }: PlacedRun,
  query: number,
  cutoff: number,
  counts = { low: 0, cut: 0, stray: 0, never: 0 },
): typeof counts {
  for (let at = starts[query]; at < starts[query + 1]; at++) {
    if (!isRelevant(grades[at], settings.level)) continue;
    if (ranks[at] > 0) counts.low += Number(ranks[at] > cutoff);
    else if (strays?.has(at)) counts.stray++;
    else if (cut?.has(at)) counts.cut++;
    else counts.never++;
  }
  return counts;
}

/** Counts each kind of miss over all queries, and the share of top hits that is judged. */
export function missesOf(
  queries: QuerySet,
  { run, inHand }: ShownRun,
): Omit<RunFacts, "queriesOnlyInRun" | "repeatedRows" | "tiedQueries"> {
  const { starts, grades, kind } = queries.qrels;
  const counts = { low: 0, cut: 0, stray: 0, never: 0 };
  let judged = 0;
  let shown = 0;
  for (const { index } of queries.scored) {
    countMisses(queries, run, index, cutoffIn({ run, inHand }, index), counts);
    shown += Math.min(TOP, run.hitCounts[index]);
    judged += within(run.judgedRepeats?.[index] ?? [], TOP);
    for (let at = starts[index]; at < starts[index + 1]; at++) {
      if (run.ranks[at] > 0 && run.ranks[at] <= TOP && grades[at] >= 0) judged++;
    }
  }
  const { low, cut, stray, never } = counts;
  return {
    ...inHand.name.includes("@") && cutoffOf(inHand.name) !== TOP && { metric: inHand.name },
    rankedTooLow: low,
    neverRetrieved: cut + stray + never,
    ...stray > 0 && { straySnippets: stray },
    ...cut > 0 && { cutSnippets: cut },
    // Labels that list only what is relevant say nothing of how much was looked at.
    ...kind === "ids" && shown > 0 && grades.includes(0) && { judgedShare: judged / shown },
  };
}

interface Excerpted {
  id: string;
  chunk?: string;
  excerpt?: string;
}

/** Streams the corpus, and keeps the start of the documents that are shown. A chunk's own text beats its document's. */
export async function addExcerpts(
  items: readonly Excerpted[],
  corpus: Source,
  length: number,
  context: RunContext,
): Promise<void> {
  const bare = items.filter(({ excerpt }) => excerpt === undefined);
  const excerpts = new Map<string, string | undefined>();
  for (const { id, chunk = id } of bare) excerpts.set(nfc(id), undefined).set(chunk, undefined);
  await readCorpus(corpus, (id, text) => {
    // A slice would keep the whole text in memory.
    if (excerpts.has(id)) excerpts.set(id, structuredClone(excerptOf(text, length)));
  }, context);
  for (const item of bare) {
    const excerpt = excerpts.get(item.chunk ?? "") ?? excerpts.get(nfc(item.id));
    if (excerpt !== undefined) item.excerpt = excerpt;
  }
}
