import { stringify } from "csv-stringify/sync";
import { InputError, quote } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { readDescribedQrels } from "./evaluate.ts";
import { addExcerpts } from "./evidence.ts";
import type { RunSource, Scoring, Texts } from "./job.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { type Qrels, readQrels } from "../../ranking/records/qrels.ts";
import { readRun } from "../../ranking/records/run.ts";
import { Threads } from "../../ranking/scan/threads.ts";

/** Enough to judge by, and far below the 32,767 characters that a spreadsheet's cell holds. */
const TEXT_LENGTH = 4000;
const ROWS_AT_ONCE = 100;
const COLUMNS = ["query_id", "doc_id", "relevance", "question", "doc_text", "tags"];

export interface PoolJob extends Scoring, Texts {
  qrels: Source;
  runs: RunSource[];
  depth: number;
  /** The sheet that this one will replace. */
  replaces?: Source;
}

export interface Sheet {
  /** Its text, in pieces. */
  csv: AsyncIterable<string>;
  judged: number;
  blank: number;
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
  const qrels = await readDescribedQrels(job, context);
  if (qrels.kind === "snippets") {
    throw new InputError(`${qrels.name}: snippets judge every hit, so there is nothing to pool. Give labels with ids.`);
  }
  if (job.replaces) await requireNoNewGrades(job.replaces, qrels);
  using threads = new Threads();
  const runs: PlacedRun[] = [];
  for (const { run } of job.runs) {
    runs.push(await readRun(run, qrels, { ...job, excerptLength: TEXT_LENGTH }, context, threads));
  }
  const pairs = Array.from({ length: qrels.queries.count }, (_, query) => pairsOf(qrels, runs, query)).flat();
  for (const [corpus, own] of Map.groupBy(pairs, ({ run = 0 }) => job.runs[run].corpus ?? job.corpus)) {
    if (corpus) await addExcerpts(own, corpus, TEXT_LENGTH, context);
  }
  const blank = pairs.filter(({ grade }) => grade === undefined).length;
  return { csv: csvOf(pairs, qrels), judged: pairs.length - blank, blank };
}

/** Every row repeats a question and a text, so the whole sheet can be longer than a string may be. */
async function* csvOf(pairs: readonly Pair[], qrels: Qrels): AsyncGenerator<string> {
  yield stringify([COLUMNS], { bom: true });
  for (let first = 0; first < pairs.length; first += ROWS_AT_ONCE) {
    const rows = pairs.slice(first, first + ROWS_AT_ONCE).map((pair) => rowOf(pair, qrels));
    yield stringify(rows, { quoted_match: /[;\t\r]/ });
  }
}

function rowOf({ query, id, grade, excerpt }: Pair, { queries, details }: Qrels): unknown[] {
  const { text, tags } = details[query] ?? {};
  return [inert(queries.text(query)), inert(id), grade, inert(text), inert(excerpt), tags && JSON.stringify(tags)];
}

/** Unjudged pairs are in the order of their ids, so that a rank cannot sway whoever judges them. */
function pairsOf({ starts, docs, keys, grades }: Qrels, runs: readonly PlacedRun[], query: number): Pair[] {
  const pairs = new Map<string, Pair>();
  for (let at = starts[query]; at < starts[query + 1]; at++) {
    if (grades[at] >= 0) pairs.set(keys.text(at), { query, id: docs.text(at), grade: grades[at] });
  }
  const hits = runs.flatMap((placed, run) => placed.topOf(query).map((hit) => ({ hit, run })))
    .sort(({ hit: a }, { hit: b }) => Number(a.id > b.id) - Number(a.id < b.id));
  for (const { hit: { id, chunk, excerpt }, run } of hits) {
    const pair = pairs.get(id) ?? { query, id };
    pair.run ??= run;
    pair.chunk ??= chunk;
    pair.excerpt ??= excerpt;
    pairs.set(id, pair);
  }
  return [...pairs.values()];
}

/** An apostrophe keeps a spreadsheet from running a cell as a formula. Reading the sheet takes it off again. */
function inert(text = ""): string {
  return text.replace(/^(?=['\s]*[=+\-@])/, "'");
}

/** Grades that someone has filled in are hours of work. */
async function requireNoNewGrades(sheet: Source, qrels: Qrels): Promise<void> {
  const judgments = ({ queries, starts, keys, grades }: Qrels): string[] =>
    Array.from({ length: queries.count }, (_, query) => query).flatMap((query) =>
      Array.from(
        grades.subarray(starts[query], starts[query + 1]),
        (grade, at) => `${queries.text(query)}, ${keys.text(starts[query] + at)}, ${grade}`,
      )
    );
  const filled = await readQrels(sheet).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${sheet.name}: it exists, and is no sheet of labels. Give --out another name, or remove it.`);
  });
  const known = new Set(judgments(qrels));
  const lost = judgments(filled).find((judgment) => !known.has(judgment));
  if (lost === undefined) return;
  throw new InputError(
    `${sheet.name}: it has grades that ${qrels.name} lacks, such as ${quote(lost)}. Give --out another name.`,
  );
}
