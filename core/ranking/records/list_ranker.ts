import { Buffer } from "node:buffer";
import { InputError, quote } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import { at } from "../../input/parsed.ts";
import type { Source } from "../../input/source.ts";
import { aroundSnippet } from "../../matching/around.ts";
import { cpuMs, mapGuarded, runaway } from "../../matching/guard.ts";
import { compileRegex, type Pattern } from "../../matching/regex.ts";
import { nfc } from "../../matching/text.ts";
import type { Hit } from "../../trials/hits.ts";
import { countOrder, orient, precedes } from "../scan/order.ts";
import {
  emptyFindings,
  emptyPlacement,
  type PlacedRun,
  QueryFinder,
  shownGrade,
  type TopHit,
} from "../scan/placement.ts";
import type { Rows } from "../scan/rows.ts";
import type { Purpose } from "../scan/layout.ts";
import { ALL_SHOWN_UP_TO } from "../top.ts";
import { CorpusFit } from "./corpus_fit.ts";
import type { Qrels } from "./qrels.ts";
import { isCutByEdge, type Snippet, snippetOf, snippetSearch } from "./snippets.ts";
import { excerptOf, readCorpus } from "./texts.ts";

/** The guard against a runaway pattern starts a thread, so it is given this many hits at once. */
const GUARDED_HITS = 2000;
/** The processor time that the pattern may take over a whole run, as many slow matches add up to a hang. */
const PATTERN_MS = 3000;
const PATTERN_MS_PER_HIT = 0.02;

export interface ListOptions {
  docIdPattern?: string;
  count?: "chunks" | "documents";
  /** How many hits of each query are kept, and how much of their text. */
  depth: number;
  excerptLength: number;
  corpus?: Source;
  /** A metric in characters, for which every hit must have a text. */
  sizedBy?: string;
}

/** A hit without its text. */
export interface SeenHit extends TopHit {
  query: number;
  /** Its own id, even if that is its document's. */
  chunk: string;
  /** Whether the hit says which document it is of, so that others with its id are other chunks. */
  isChunk: boolean;
  /** The judgments whose snippets it holds. Unset while its text is unknown. */
  holds?: number[];
  length?: number;
  score?: number;
}

/** Ranks hits that come as a list: those with text, with a document id of their own, or with snippets to find. */
export class ListRanker {
  readonly queries: QueryFinder;
  readonly run: PlacedRun & Required<Pick<PlacedRun, "holding" | "judgedRepeats" | "cut" | "lengths">>;
  readonly #qrels: Qrels;
  readonly #options: ListOptions;
  readonly #pattern: Pattern | undefined;
  /** Each query's first hits. Where few will be shown, they are JSON, which takes half the memory. */
  readonly #tops: (TopHit[] | Buffer)[] = [];
  /** Queries that wait for the corpus or the pattern. */
  readonly #waiting = new Map<number, SeenHit[]>();
  #waitingHits = 0;
  /** By id, the hits whose text the corpus has yet to give. */
  readonly #wanted = new Map<string, SeenHit[]>();
  readonly #corpusFit = new CorpusFit();
  #patternMsLeft = PATTERN_MS;
  readonly #snippets = new Map<number, Snippet[]>();

  constructor(qrels: Qrels, options: ListOptions) {
    this.#qrels = qrels;
    this.#options = options;
    this.#pattern = options.docIdPattern === undefined ? undefined : compileRegex(options.docIdPattern);
    this.queries = new QueryFinder(qrels);
    const topOf = (query: number): TopHit[] => {
      const top = this.#tops[query] ?? [];
      return Array.isArray(top) ? top : JSON.parse(top.toString());
    };
    this.run = {
      ...emptyPlacement(qrels),
      ...emptyFindings(),
      topOf,
      holding: [],
      judgedRepeats: [],
      lengths: [],
      cut: new Set(),
    };
  }

  /** Takes from a hit what scoring and the report need. `position` counts from 0. */
  see(query: number, { id, doc, text }: Hit, position: number): SeenHit {
    const bySnippets = this.#qrels.kind === "snippets";
    if ((doc ?? id) === undefined && !(bySnippets && text !== undefined)) {
      throw new InputError(
        bySnippets
          ? 'a hit has no text. Put it under "text", "page_content" or "content", or name its field with --doc-text (docText).'
          : "a hit has no id. Name its field, as in --doc-id metadata.source (docId), or score against snippets.",
      );
    }
    const document = nfc(doc ?? id ?? `#${position + 1}`);
    const chunk = id === undefined ? document : nfc(id);
    const hit: SeenHit = { query, id: document, chunk, grade: null, isChunk: doc !== undefined };
    if (text !== undefined && query >= 0) this.#readText(text, [hit]);
    return hit;
  }

  /** Orders the rows of one query. `hits` has one for each row. */
  sorted(rows: Rows, hits: SeenHit[], purpose: Purpose): SeenHit[] {
    orient(rows, purpose);
    countOrder(rows, this.run.order, purpose);
    if (purpose !== "rank") hits.forEach((hit, row) => hit.score = rows.values[row]);
    return [...hits.keys()].sort((a, b) => precedes(rows, a, b, purpose) ? -1 : 1).map((row) => hits[row]);
  }

  /** `hits` are best first. */
  place(query: number, hits: SeenHit[]): void {
    this.run.present[query] = 1;
    const { sizedBy } = this.#options;
    const unread = this.#qrels.kind === "snippets" || sizedBy ? hits.filter(({ length }) => length === undefined) : [];
    if (unread.length === 0 && !this.#pattern) return this.#rank(query, hits);
    if (unread.length > 0 && !this.#options.corpus) {
      throw new InputError(
        (sizedBy
          ? `${sizedBy} counts characters, and the hit ${quote(unread[0].id)} has no text. `
          : `the labels are snippets, and the hit ${quote(unread[0].id)} has no text to look for them in. `) +
          'Give each hit a "text", or use --corpus FILE (corpus).',
      );
    }
    this.#waiting.set(query, hits);
    for (const hit of unread) {
      if (!this.#wanted.has(hit.chunk)) this.#corpusFit.addRetrieved(hit.chunk);
      this.#wanted.getOrInsert(hit.chunk, []).push(hit);
    }
    this.#waitingHits += Math.max(1, hits.length);
    if (this.#wanted.size === 0 && this.#waitingHits >= GUARDED_HITS) this.#rankWaiting();
  }

  /** Takes the texts that the run lacks from the corpus, and ranks the queries that waited. */
  async finish(runName: string, context: RunContext): Promise<PlacedRun> {
    const { corpus } = this.#options;
    if (this.#wanted.size > 0) await readCorpus(corpus!, (id, text) => this.#takeText(id, text), context);
    const [lacking] = this.#wanted.keys();
    if (lacking !== undefined) {
      throw new InputError(
        `${corpus!.name}: no text for ${quote(lacking)}, which ${runName} retrieves. ` +
          "Give the corpus of the chunks that this run searched, or a text with each hit.",
      );
    }
    at(() => runName, () => this.#rankWaiting());
    return { ...this.run, corpusDoubt: this.#corpusFit.doubt() };
  }

  #takeText(id: string, text: string): void {
    this.#corpusFit.addStored(id, text);
    const wanting = this.#wanted.get(id);
    if (wanting) this.#readText(text, wanting);
    this.#wanted.delete(id);
  }

  #rankWaiting(): void {
    if (this.#pattern) this.#nameDocuments(this.#pattern, [...this.#waiting.values()].flat());
    for (const [query, hits] of this.#waiting) this.#rank(query, hits);
    this.#waiting.clear();
    this.#waitingHits = 0;
  }

  #nameDocuments(pattern: Pattern, hits: readonly SeenHit[]): void {
    const started = cpuMs();
    this.#patternMsLeft += hits.length * PATTERN_MS_PER_HIT;
    const documentOf = ({ id }: SeenHit, index: number): string => {
      if (index % 16 === 0 && cpuMs() - started > this.#patternMsLeft) throw runaway(pattern.shown, "takes too long");
      const match = pattern.find(id);
      return match?.[1] || match?.[0] || id;
    };
    const documents = mapGuarded(hits, documentOf, ({ id }) => `--doc-id-pattern, on the id ${quote(id)}`);
    this.#patternMsLeft -= cpuMs() - started;
    hits.forEach((hit, index) => hit.id = documents[index]);
  }

  /** Reads one text for all the hits that have it. */
  #readText(text: string, hits: readonly SeenHit[]): void {
    const excerpt = excerptOf(text, this.#options.excerptLength);
    const holds = this.#qrels.kind === "snippets" ? snippetSearch(text) : undefined;
    for (const hit of hits) {
      hit.excerpt = excerpt;
      hit.length = text.length;
      if (!holds) continue;
      const first = this.#qrels.starts[hit.query];
      hit.holds = [];
      for (const [at, snippet] of this.#snippetsOf(hit.query).entries()) {
        if (holds(snippet)) hit.holds.push(first + at);
        else if (isCutByEdge(text, snippet)) this.run.cut.add(first + at);
        else continue;
        if (!hit.around?.cut) hit.around = aroundSnippet(text, snippet.text, this.#options.excerptLength / 2);
      }
    }
  }

  #snippetsOf(query: number): Snippet[] {
    const known = this.#snippets.get(query);
    if (known) return known;
    // A run gives one query's texts after another's, but a corpus gives those of all the waiting queries mixed.
    if (this.#wanted.size === 0) this.#snippets.clear();
    const { starts, docs } = this.#qrels;
    const length = starts[query + 1] - starts[query];
    const snippets = Array.from({ length }, (_, at) => snippetOf(docs.text(starts[query] + at)));
    this.#snippets.set(query, snippets);
    return snippets;
  }

  #rank(query: number, listed: readonly SeenHit[]): void {
    const { kind, starts, keys, grades } = this.#qrels;
    const { ranks, tieStarts, tieEnds, hitCounts, holding, judgedRepeats } = this.run;
    const hits = this.#distinct(listed);
    const judgments = new Map<string, number[]>();
    for (let at = starts[query]; kind === "ids" && at < starts[query + 1]; at++) judgments.set(keys.text(at), [at]);
    const holders: number[] = [];
    let tieStart = 0;
    let tieEnd = 0;
    hits.forEach((hit, index) => {
      const rank = index + 1;
      if (rank > tieEnd) {
        tieStart = tieEnd = rank;
        while (hit.score !== undefined && hits[tieEnd]?.score === hit.score) tieEnd++;
      }
      const matched = hit.holds ?? judgments.get(hit.id) ?? [];
      hit.grade = hit.holds ? Number(matched.some((judgment) => grades[judgment] > 0)) : shownGrade(grades[matched[0]]);
      if (hit.holds && hit.grade) holders.push(rank);
      if (hit.repeat && hit.grade !== null) (judgedRepeats[query] ??= []).push(rank);
      for (const judgment of matched.filter((judgment) => ranks[judgment] === 0)) {
        ranks[judgment] = rank;
        if (tieEnd === tieStart) continue;
        tieStarts[judgment] = tieStart;
        tieEnds[judgment] = tieEnd;
      }
    });
    // Copying drops the array's spare capacity, which adds up over many queries.
    if (holders.length > 0) holding[query] = holders.slice();
    hitCounts[query] = hits.length;
    if (hits.every(({ length }) => length !== undefined)) this.run.lengths[query] = hits.map(({ length }) => length!);
    const top = hits.slice(0, this.#options.depth).map(topHitOf);
    this.#tops[query] = this.#qrels.queries.count > ALL_SHOWN_UP_TO ? Buffer.from(JSON.stringify(top)) : top;
  }

  /** Drops a hit that is listed twice. A document's further chunks are marked, or dropped if documents count. */
  #distinct(hits: readonly SeenHit[]): SeenHit[] {
    const earlier = new Map<string, SeenHit[]>();
    return hits.filter((hit) => {
      const siblings = earlier.getOrInsert(hit.id, []);
      const isListedTwice = !hit.isChunk &&
        siblings.some((other) => other.chunk === hit.chunk && other.excerpt === hit.excerpt);
      if (isListedTwice) this.run.repeatedRows++;
      if (isListedTwice || (siblings.length > 0 && this.#options.count === "documents")) return false;
      if (siblings.length > 0 && this.#qrels.kind === "ids") hit.repeat = true;
      siblings.push(hit);
      return true;
    });
  }
}

function topHitOf({ id, grade, chunk, repeat, excerpt, around }: SeenHit): TopHit {
  const hit: TopHit = { id, grade };
  if (chunk !== id) hit.chunk = chunk;
  if (repeat) hit.repeat = true;
  if (excerpt !== undefined) hit.excerpt = excerpt;
  // Its parts are slices, which would keep the whole text in memory.
  if (around) hit.around = JSON.parse(JSON.stringify(around));
  return hit;
}
