import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { containsText, nfc } from "../../matching/text.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import { type Qrels, readQrels } from "../../ranking/records/qrels.ts";
import { readQueries } from "../../ranking/records/texts.ts";
import { QueryFinder } from "../../ranking/scan/placement.ts";
import { Digest } from "../../stats/digest.ts";
import { judgedSet, type RetrievalResult, type ScoringSettings, type Stray } from "./result.ts";
import type { Scoring, Texts } from "./section.ts";

export type Job = Scoring & Texts & { qrels: Source };

/** The queries that count, sorted by id. Every run is scored on the same ones. */
export interface QuerySet {
  qrels: Qrels;
  settings: ScoringSettings;
  scored: { id: string; index: number }[];
  skipped: string[];
  /** The position in `scored` of the query to explain. */
  explained?: number;
  /** By judgment. */
  strays?: Map<number, Stray>;
}

/** The qrels, with the text and tags of the `queries` file where they have none. */
export async function readLabels(job: Job, context: RunContext): Promise<Qrels> {
  const qrels = await readQrels(job.qrels, job.labels, context.onProgress);
  if (!job.queries) return qrels;
  const finder = new QueryFinder(qrels);
  let matched = 0;
  await readQueries(job.queries, (id, { text, tags }) => {
    const query = finder.findText(id);
    if (query < 0) return;
    matched++;
    qrels.details[query] = { text: qrels.details[query]?.text ?? text, tags: qrels.details[query]?.tags ?? tags };
  }, context);
  if (matched > 0 || qrels.queries.count === 0) return qrels;
  const fault = `it shares no query with ${qrels.name}, whose ids look like ${quote(qrels.queries.text(0))}`;
  throw new InputError(`${job.queries.name}: ${fault}. Check that both files use the same query ids.`);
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
  for (let index = 0; index < queries.count; index++) {
    const id = queries.text(index);
    if (scoring.unanswered?.has(id)) continue;
    if (emptyQueries === "zero" || hasGain(qrels, index)) scored.push({ id, index });
    else skipped.push(id);
  }
  scored.sort((a, b) => a.id < b.id ? -1 : 1);
  return { qrels, settings, scored, skipped: skipped.sort() };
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
  const { index } = scored[position];
  const { text, tags } = qrels.details[index] ?? {};
  return { digest: digestOf(qrels, index), ...text && { text }, ...tags && { tags } };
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
