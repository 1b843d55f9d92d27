import { crc32 } from "node:zlib";
import { InputError } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import { canBeReadTwice, type Source } from "../../input/source.ts";
import { nfc } from "../../matching/text.ts";
import type { LabelKind, QueryLabels } from "../../ranking/records/labels.ts";
import { type Qrels, qrelsOf, readQrels } from "../../ranking/records/qrels.ts";
import type { QueryDetails } from "../../ranking/records/records.ts";
import { readRun } from "../../ranking/records/run.ts";
import { readQueries } from "../../ranking/records/texts.ts";
import type { PlacedRun, TopHit } from "../../ranking/scan/placement.ts";
import { Threads } from "../../ranking/threads/threads.ts";
import { addExcerpts } from "./evidence.ts";
import type { RunSource, Scoring, Texts } from "./section.ts";
import { type Cell, csvOf, headerOf } from "./sheet.ts";

/** Enough to judge by. Eight such chunks still fit in the 32,767 characters of a spreadsheet's cell. */
const TEXT_LENGTH = 4000;
const CHUNKS_PER_CELL = 8;
const DOCUMENT_COLUMNS = ["query_id", "doc_id", "relevance", "question", "doc_text", "tags"];
const CHUNK_COLUMNS = ["query_id", "source", "relevance", "question", "snippet", "tags"];

interface PoolJob extends Scoring, Texts {
  qrels: Source;
  runs: RunSource[];
  depth: number;
  /** A row is a retrieved text, which becomes a snippet once it is graded. */
  chunks?: boolean;
}

export interface Sheet {
  /** Its text, in pieces. */
  csv: AsyncIterable<string>;
  judged: number;
  blank: number;
  /** The questions with no label and no hit, which have no row. */
  leftOut: string[];
}

interface Pair {
  query: number;
  id: string;
  grade?: number;
  /** The first run that has it. */
  run?: number;
  chunk?: string;
  excerpt?: string;
}

/** A sheet of the labels, and of the unjudged pairs in the runs' first hits with blank grades. */
export async function pool(job: PoolJob, context: RunContext): Promise<Sheet> {
  const { labels, kind } = await readQuestions(job, context);
  let qrels = qrelsOf(job.qrels.name, labels, kind);
  let runs = await readRuns(job, qrels, context);
  const unlabelled = runs.flatMap(({ onlyInRun }) => [...onlyInRun]);
  if (unlabelled.length > 0 && job.runs.every(({ run }) => canBeReadTwice(run))) {
    for (const id of unlabelled) labels.set(id, { [kind]: new Map() });
    qrels = qrelsOf(job.qrels.name, labels, kind);
    runs = await readRuns(job, qrels, context);
  }
  const ids = [...labels.keys()];
  const byQuery = ids.map((_, query) => pairsOf(qrels, runs, query));
  const pairs = byQuery.flat();
  for (const [corpus, own] of Map.groupBy(pairs, ({ run = 0 }) => job.runs[run].corpus ?? job.corpus)) {
    if (corpus && kind === "ids") await addExcerpts(own, corpus, TEXT_LENGTH, context);
  }
  const rows = pairs.map(({ query, id, grade, excerpt }) => {
    const { text, tags } = qrels.details[query];
    return [ids[query], id, grade, text, excerpt, tags && JSON.stringify(tags), undefined];
  });
  const blank = pairs.filter(({ grade }) => grade === undefined).length;
  const leftOut = [...new Set([...ids, ...unlabelled])].filter((_, query) => !byQuery[query]?.length);
  const csv = sealed(kind === "ids" ? DOCUMENT_COLUMNS : CHUNK_COLUMNS, rows);
  return { csv, judged: pairs.length - blank, blank, leftOut };
}

/** The labels by question, with the questions that have none yet. */
async function readQuestions(
  job: PoolJob,
  context: RunContext,
): Promise<{ labels: Map<string, QueryLabels>; kind: LabelKind }> {
  const qrels = await readQrels(job.qrels, undefined, context.onProgress).catch((error) => {
    if (error instanceof InputError && canBeReadTwice(job.qrels)) return error;
    throw error;
  });
  const isLabelled = !(qrels instanceof InputError) && qrels.grades.length > 0;
  if (isLabelled && job.chunks && qrels.kind === "ids") {
    throw new InputError(`${qrels.name}: --chunks writes snippets, and these labels are ids. Leave it out.`);
  }
  const kind = job.chunks || (isLabelled && qrels.kind === "snippets") ? "snippets" : "ids";
  const labels = new Map<string, QueryLabels>();
  const add = (id: string, details?: QueryDetails): Map<string, number> => {
    const known = labels.getOrInsert(nfc(id), { [kind]: new Map() });
    known.text ??= details?.text;
    known.tags ??= details?.tags;
    return known[kind]!;
  };
  if (qrels instanceof InputError) {
    // Any other field may be labels with a fault, which must not be dropped.
    await readQueries(job.qrels, (id, details, { names }) => {
      if (names.others("recordId", "recordQuestion", "tags").length > 0) throw qrels;
      add(id, details);
    }, context).catch(() => Promise.reject(qrels));
  } else {
    const { queries, details, starts, docs, grades } = qrels;
    for (let query = 0; query < queries.count; query++) {
      const graded = add(queries.text(query), details[query]);
      for (let at = starts[query]; at < starts[query + 1]; at++) graded.set(docs.text(at), grades[at]);
    }
  }
  if (job.queries) await readQueries(job.queries, add, context);
  return { labels, kind };
}

async function readRuns(job: PoolJob, qrels: Qrels, context: RunContext): Promise<PlacedRun[]> {
  using threads = new Threads();
  const runs: PlacedRun[] = [];
  for (const { run, corpus = job.corpus } of job.runs) {
    runs.push(await readRun(run, qrels, { ...job, corpus, excerptLength: TEXT_LENGTH }, context, threads));
  }
  return runs;
}

/** Unjudged pairs are in the order of their ids, so that a rank cannot sway whoever judges them. */
function pairsOf({ kind, starts, docs, keys, grades }: Qrels, runs: readonly PlacedRun[], query: number): Pair[] {
  const bySnippets = kind === "snippets";
  const pairs = new Map<string, Pair>();
  for (let at = starts[query]; at < starts[query + 1]; at++) {
    const label = bySnippets ? { id: "", excerpt: docs.text(at) } : { id: docs.text(at) };
    if (grades[at] >= 0) pairs.set(keys.text(at), { query, ...label, grade: grades[at] });
  }
  const hits = runs.flatMap((placed, run) => placed.topOf(query).map((hit) => ({ hit, run })));
  hits.sort(({ hit: a }, { hit: b }) => Number(a.id > b.id) - Number(a.id < b.id));
  // Without its ellipsis, a clipped text is still a snippet of its chunk.
  const snippetIn = ({ excerpt = "" }: TopHit): string => nfc(excerpt.replace(/…$/, "").trim());
  const unknown = hits.filter(({ hit }) => !bySnippets || (hit.grade === 0 && snippetIn(hit)));
  for (const [key, found] of Map.groupBy(unknown, ({ hit }) => bySnippets ? snippetIn(hit) : hit.id)) {
    const { hit, run } = found[0];
    const texts = [...new Set(found.flatMap(({ hit }) => hit.excerpt ?? []))].slice(0, CHUNKS_PER_CELL);
    const excerpt = bySnippets ? key : texts.join("\n\n") || undefined;
    const { id = hit.id, grade } = pairs.get(key) ?? {};
    pairs.set(key, { query, id, grade, run, chunk: hit.chunk, excerpt });
  }
  return [...pairs.values()];
}

/** The last column is for remarks. Its name holds the rows' checksum, by which `isUntouched` knows the sheet. */
async function* sealed(columns: readonly string[], rows: readonly Cell[][]): AsyncGenerator<string> {
  yield sealOf(columns, csvOf(rows).reduce((checksum, piece) => crc32(piece, checksum), 0));
  yield* csvOf(rows);
}

function sealOf(columns: readonly string[], checksum: number): string {
  return headerOf([...columns, `notes (sheet ${checksum})`]);
}

/** Whether the file is exactly as `pool` wrote it. Any edit may be hours of someone's work. */
export function isUntouched(file: Uint8Array): boolean {
  const end = file.indexOf(0x0a) + 1;
  const header = new TextDecoder("utf-8", { ignoreBOM: true }).decode(file.subarray(0, end));
  const checksum = crc32(file.subarray(end));
  return [DOCUMENT_COLUMNS, CHUNK_COLUMNS].some((columns) => header === sealOf(columns, checksum));
}
