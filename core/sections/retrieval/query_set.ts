import { InputError } from "../../base/error.ts";
import { Digest } from "../../stats/digest.ts";
import type { Scoring } from "./job.ts";
import { isRelevant } from "./ranking.ts";
import type { Qrels } from "./read/qrels.ts";
import type { ScoringSettings } from "./result.ts";

/** The queries that count, sorted by id. Every run is scored on the same ones. */
export interface QuerySet {
  qrels: Qrels;
  settings: ScoringSettings;
  scored: { id: string; index: number; digest: string }[];
  skipped: string[];
  /** The position in `scored` of the query to explain. */
  explained?: number;
}

export function selectQueries(qrels: Qrels, scoring: Scoring): QuerySet {
  const settings = settingsOf(scoring, qrels);
  const { level, emptyQueries } = settings;
  const { queries, starts, grades, docs } = qrels;
  if (!grades.some((grade) => isRelevant(grade, level))) {
    const needed = level === undefined ? "above 0" : `of ${level} or more (the level)`;
    throw new InputError(`${qrels.name}: no relevant document: no judgment has a grade ${needed}. Check the grades.`);
  }
  const scored: QuerySet["scored"] = [], skipped: string[] = [];
  for (let index = 0; index < queries.count; index++) {
    const id = queries.text(index);
    if (scoring.unanswered?.has(id)) continue;
    const digest = new Digest();
    let counts = emptyQueries === "zero";
    for (let at = starts[index]; at < starts[index + 1]; at++) {
      counts ||= grades[at] > 0;
      if (grades[at] >= 0) digest.add(docs.bytes, docs.bounds[at], docs.bounds[at + 1], String(grades[at]));
    }
    if (counts) scored.push({ id, index, digest: digest.toString() });
    else skipped.push(id);
  }
  scored.sort((a, b) => a.id < b.id ? -1 : 1);
  return { qrels, settings, scored, skipped: skipped.sort() };
}

/** The later settings are left out at their defaults, so that results from before them stay comparable. */
function settingsOf(scoring: Scoring, { kind, name }: Qrels): ScoringSettings {
  const { level, emptyQueries = "skip", orderBy = "score", docId, docIdPattern, count, judgedOnly } = scoring;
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
