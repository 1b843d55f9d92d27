import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { containsText, nfc } from "../../matching/text.ts";
import { depthOf, type Measure } from "../../ranking/measure.ts";
import { isRelevant, within } from "../../ranking/ranking.ts";
import { excerptOf, readCorpus } from "../../ranking/records/texts.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { keepAmongTop, TOP } from "../../ranking/top.ts";
import { tallyOf } from "./explain.ts";
import type { QuerySet } from "./query_set.ts";
import type { QueryEvidence, RunFacts } from "./result.ts";
import { cutoffOf } from "./scores.ts";

type ShownHit = Required<QueryEvidence>["top"][number];
type ShownMiss = Required<QueryEvidence>["missed"][number];

/** Past this many queries, evidence is kept for `KEPT` of each kind that matters, with shorter excerpts. */
const ALL_UP_TO = 10_000;
const KEPT = 2_000;

export function excerptLength(queries: number): number {
  return queries > ALL_UP_TO ? 60 : 200;
}

/** The positions of the queries whose evidence is kept: the lowest in each column of `interests`. */
export function keptQueries({ scored, explained }: QuerySet, interests: readonly Float64Array[]): Set<number> {
  if (scored.length <= ALL_UP_TO) return new Set(scored.keys());
  const kept = interests.flatMap((values) => [...scored.keys()].sort((a, b) => values[a] - values[b]).slice(0, KEPT));
  return new Set(explained === undefined ? kept : [...kept, explained]);
}

/** The position of the query that has this id, or else the only question that holds these words. */
export function findExplained(
  { scored, skipped, qrels }: QuerySet,
  asked: string,
  mayLack = false,
): number | undefined {
  const questions = scored.map(({ index }) => qrels.details[index]?.text);
  const byId = scored.findIndex(({ id }) => nfc(id) === nfc(asked));
  const position = byId >= 0 ? byId : questions.indexOf(asked);
  if (position >= 0) return position;
  if (mayLack) return undefined;
  const refusal = (reason: string): InputError =>
    new InputError(`--explain (explain): the query ${quote(asked)} ${reason}. Name one scored query.`);
  if (skipped.includes(asked)) throw refusal("has no relevant document or snippet, so it is not scored");
  // One word is more likely a mistyped id.
  const holding = asked.trim().includes(" ") ? questions.filter((text) => text && containsText(text, asked)) : [];
  if (holding.length === 1) return questions.indexOf(holding[0]);
  if (holding.length > 1) throw refusal(`could be ${someOf(holding.map((text) => quote(text!)))}`);
  throw refusal(`is not in ${qrels.name}, whose ids look like ${quote(scored[0].id)}`);
}

export function evidenceOf(
  { qrels, settings, scored, docOf, strays }: QuerySet,
  { run, inHand }: { run: PlacedRun; inHand: Measure },
  position: number,
): QueryEvidence {
  const { starts, grades, kind } = qrels;
  const { index } = scored[position];
  const gradeAt = new Array<number>(TOP + 1).fill(-1);
  const missed: number[] = [];
  const all: number[] = [];
  const rankOf = (judgment: number): number => run.ranks[judgment] || Infinity;
  const mattersMore = (a: number, b: number): boolean =>
    grades[a] === grades[b] ? rankOf(a) < rankOf(b) : grades[a] > grades[b];
  for (let judgment = starts[index]; judgment < starts[index + 1]; judgment++) {
    const rank = run.ranks[judgment];
    const grade = grades[judgment];
    if (rank > 0 && rank <= TOP) gradeAt[rank] = grade;
    else if (isRelevant(grade, settings.level)) all.push(judgment);
  }
  for (const judgment of all) keepAmongTop(missed, judgment, mattersMore);
  const hits = run.topOf(index);
  const top = hits.map((hit, at) => {
    const rank = 1 + (hit.repeat ? hits.findIndex(({ id }) => id === hit.id) : at);
    const grade = kind === "snippets" ? Number(run.holding?.[index]?.includes(rank) ?? 0) : gradeAt[rank];
    const shown: ShownHit = { id: hit.id, grade: grade < 0 ? null : grade };
    if (hit.chunk !== undefined) shown.chunk = hit.chunk;
    if (hit.repeat) shown.repeat = true;
    if (hit.excerpt !== undefined) shown.excerpt = hit.excerpt;
    if (hit.around) shown.around = hit.around;
    return shown;
  });
  const missOf = (at: number): Omit<ShownMiss, "id"> => {
    const miss = { grade: grades[at], rank: run.ranks[at] || null };
    if (strays?.has(at)) return { ...miss, stray: true };
    return isCut(run, at) ? { ...miss, cut: true } : miss;
  };
  const cutoff = depthOf(inHand, run.lengths?.[index]);
  return {
    top,
    missed: missed.map((at) => ({ id: docOf(at), ...missOf(at) })),
    ...all.length > TOP && { allMissed: tallyOf(all.map(missOf), Number.isFinite(cutoff) ? cutoff : TOP) },
    ...inHand.chars && { cutoff },
  };
}

function isCut({ ranks, cut }: PlacedRun, judgment: number): boolean {
  return ranks[judgment] === 0 && Boolean(cut?.has(judgment));
}

/** Counts each kind of miss over all queries, and the share of top hits that is judged. */
export function missesOf(
  { qrels, settings, scored, strays }: QuerySet,
  run: PlacedRun,
  inHand: Measure,
): Omit<RunFacts, "queriesOnlyInRun" | "repeatedRows" | "tiedQueries"> {
  const { starts, grades } = qrels;
  const hasCutoff = inHand.chars !== undefined || Number.isFinite(inHand.k);
  let missed = 0;
  let rankedTooLow = 0;
  let judged = 0;
  let shown = 0;
  for (const { index } of scored) {
    const cutoff = hasCutoff ? depthOf(inHand, run.lengths?.[index]) : TOP;
    shown += Math.min(TOP, run.hitCounts[index]);
    judged += within(run.judgedRepeats?.[index] ?? [], TOP);
    for (let judgment = starts[index]; judgment < starts[index + 1]; judgment++) {
      const rank = run.ranks[judgment];
      if (rank > 0 && rank <= TOP) judged += Number(grades[judgment] >= 0);
      if ((rank === 0 || rank > cutoff) && isRelevant(grades[judgment], settings.level)) {
        missed++;
        if (rank > 0) rankedTooLow++;
      }
    }
  }
  const misses = {
    ...hasCutoff && cutoffOf(inHand.name) !== TOP && { metric: inHand.name },
    rankedTooLow,
    neverRetrieved: missed - rankedTooLow,
    ...strays?.size && { straySnippets: strays.size },
  };
  const cutSnippets = [...run.cut ?? []].filter((at) => isCut(run, at) && grades[at] > 0).length;
  if (cutSnippets > 0) return { ...misses, cutSnippets };
  // Labels that list only what is relevant say nothing of how much was looked at.
  const hasShare = qrels.kind === "ids" && shown > 0 && grades.includes(0);
  return hasShare ? { ...misses, judgedShare: judged / shown } : misses;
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

export function itemsOf(evidence: readonly QueryEvidence[]): Excerpted[] {
  return evidence.flatMap(({ top = [], missed = [] }) => [...top, ...missed]);
}
