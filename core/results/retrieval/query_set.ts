import { InputError } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import type { Qrels } from "../../ranking/records/qrels.ts";
import { Digest } from "../../stats/digest.ts";
import type { Scoring } from "./job.ts";
import { judgedSet, type RetrievalResult, type ScoringSettings, type Stray } from "./result.ts";

/** The queries that count, sorted by id. Every run is scored on the same ones. */
export interface QuerySet {
  qrels: Qrels;
  settings: ScoringSettings;
  scored: { id: string; index: number; digest: string }[];
  skipped: string[];
  /** The id or snippet of a judgment. */
  docOf(judgment: number): string;
  /** The position in `scored` of the query to explain. */
  explained?: number;
  /** By judgment. */
  strays?: Map<number, Stray>;
}

export function selectQueries(qrels: Qrels, scoring: Scoring): QuerySet {
  const settings = settingsOf(scoring, qrels);
  const { level, emptyQueries } = settings;
  const { queries, grades } = qrels;
  if (!grades.some((grade) => isRelevant(grade, level))) {
    const needed = level === undefined ? "above 0" : `of ${level} or more (the level)`;
    throw new InputError(`${qrels.name}: no relevant document: no judgment has a grade ${needed}. Check the grades.`);
  }
  if (qrels.leftOut?.length) {
    throw new InputError(
      `${qrels.name}: documents are scored by default, which would leave out the queries that have only snippets ` +
        `(${someOf(qrels.leftOut)}). Give them documents, or choose with --labels ids|snippets (labels).`,
    );
  }
  const scored: QuerySet["scored"] = [];
  const skipped: string[] = [];
  const idOf = queries.texts();
  for (let index = 0; index < queries.count; index++) {
    const id = idOf(index);
    if (scoring.unanswered?.has(id)) continue;
    if (emptyQueries === "zero" || hasGain(qrels, index)) scored.push({ id, index, digest: digestOf(qrels, index) });
    else skipped.push(id);
  }
  scored.sort((a, b) => a.id < b.id ? -1 : 1);
  return { qrels, settings, scored, skipped: skipped.sort(), docOf: qrels.docs.texts() };
}

function hasGain({ starts, grades }: Qrels, query: number): boolean {
  for (let at = starts[query]; at < starts[query + 1]; at++) if (grades[at] > 0) return true;
  return false;
}

function digestOf({ starts, grades, docs }: Qrels, query: number): string {
  const digest = new Digest();
  for (let at = starts[query]; at < starts[query + 1]; at++) {
    if (grades[at] >= 0) digest.add(docs.bytes, docs.bounds[at], docs.bounds[at + 1], String(grades[at]));
  }
  return digest.toString();
}

/** Newer settings are omitted at their defaults, so that older results stay comparable. */
function settingsOf(scoring: Scoring, { kind, name }: Qrels): ScoringSettings {
  const { level, emptyQueries = "skip", orderBy = "score", docId, docText, docIdPattern, count, judgedOnly } = scoring;
  if (kind === "snippets" && (judgedOnly || count === "documents" || level !== undefined)) {
    throw new InputError(
      `${name}: the labels are snippets, which any chunk holds or lacks. ` +
        "Leave out --judged-only, --level and --count documents, or use labels with ids.",
    );
  }
  return {
    ...level !== undefined && { level },
    emptyQueries,
    orderBy,
    ...docId && { docId },
    ...docText && { docText },
    ...docIdPattern && { docIdPattern },
    ...count === "documents" && { count },
    ...kind === "snippets" && { labels: kind },
    ...judgedOnly && { judgedOnly },
  };
}

/** What a retrieval result and a comparison both say of a query. */
export function describeQuery(
  { qrels, scored }: QuerySet,
  position: number,
): { digest: string; text?: string; tags?: string[] } {
  const { digest, index } = scored[position];
  const { text, tags } = qrels.details[index] ?? {};
  return { digest, ...text && { text }, ...tags && { tags } };
}

/** The fields that a retrieval result and a comparison share. */
export function describeSet(
  { scored, skipped, strays, settings, explained }: QuerySet,
): Pick<RetrievalResult, keyof typeof judgedSet> {
  return {
    queries: scored.length,
    skippedQueries: skipped,
    ...strays?.size && { strays: [...strays.values()] },
    settings,
    ...explained !== undefined && { explain: scored[explained].id },
  };
}
