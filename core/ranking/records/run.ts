import { InputError, quote } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { type HitFields, noFields } from "../../trials/hits.ts";
import { Interleaved, type OnQuery } from "../scan/collector.ts";
import { type Collecting, readByQuery } from "../scan/grouping.ts";
import { open, type Opened } from "../scan/opened.ts";
import { orderFault } from "../scan/order.ts";
import { placeInParallel } from "../scan/parallel.ts";
import { emptyPlacement, type PlacedRun } from "../scan/placement.ts";
import { joined, Ranker } from "../scan/ranker.ts";
import { scanSource } from "../scan/scan.ts";
import type { Purpose } from "../scan/scanner.ts";
import type { Threads } from "../scan/threads.ts";
import { TOP } from "../top.ts";
import { batchesOf } from "./batches.ts";
import { holdsNothing } from "./detect.ts";
import { type ListOptions, ListRanker } from "./list_ranker.ts";
import { idFault } from "./mismatch.ts";
import type { Qrels } from "./qrels.ts";
import { at } from "./records.ts";
import { recordFormat } from "./route.ts";
import { placeRecords } from "./run_records.ts";
import { readCorpus } from "./texts.ts";

export interface RunOptions extends Omit<ListOptions, "hasCorpus">, HitFields {
  orderBy?: "score" | "rank";
  corpus?: Source;
}

/** Reads a run and places the judged documents in it. */
export async function readRun(
  source: Source,
  qrels: Qrels,
  options: RunOptions,
  context: RunContext,
  threads: Threads,
): Promise<PlacedRun> {
  await using opened = await open(source, context.onProgress);
  const run = await place(opened, qrels, options, context, threads);
  const fault = queryFault(run, qrels) ?? orderFault(run.order, options.orderBy !== undefined) ?? idFault(run, qrels);
  if (fault) throw new InputError(`${source.name}: ${fault}`);
  return run;
}

async function place(
  opened: Opened,
  qrels: Qrels,
  options: RunOptions,
  context: RunContext,
  threads: Threads,
): Promise<PlacedRun> {
  const { source } = opened;
  const { docId, docText, docIdPattern, depth, corpus, orderBy = "score" } = options;
  const bySnippets = qrels.kind === "snippets";
  const format = recordFormat(opened, { side: "run", docId, docText, text: bySnippets });
  const listRanker = (): ListRanker => new ListRanker(qrels, { ...options, hasCorpus: corpus !== undefined });
  const finish = async (ranker: ListRanker): Promise<ListRanker["run"]> => {
    if (ranker.firstWanted !== undefined) await readCorpus(corpus!, ranker.takeText, context);
    if (ranker.firstWanted !== undefined) {
      throw new InputError(
        `${corpus!.name}: no text for ${quote(ranker.firstWanted)}, which ${source.name} retrieves. ` +
          "Give the corpus of the chunks that this run searched, or a text with each hit.",
      );
    }
    at(() => source.name, () => ranker.rankWaiting());
    return ranker.run;
  };
  if (format) {
    const ranker = listRanker();
    await placeRecords(batchesOf(opened, format.header), { name: source.name, qrels, ranker }, options);
    return { ...await finish(ranker), format: "records of hits" };
  }
  const path = docId ?? docText;
  if (path !== undefined && !holdsNothing(opened.sample)) throw new InputError(`${source.name}: ${noFields(path)}`);

  const needsLists = bySnippets || docIdPattern !== undefined || depth !== TOP || options.sizedBy !== undefined;
  const scan = async (input: Opened, Collecting: Collecting): Promise<PlacedRun> => {
    if (!needsLists) return await scanIds(input, qrels, orderBy, Collecting);
    const ranker = listRanker();
    const layout = await scanSource(input, orderBy, (purpose) => new Collecting(asLists(ranker, purpose, source)));
    return { ...await finish(ranker), format: layout.description };
  };
  try {
    const inParallel = needsLists
      ? undefined
      : await placeInParallel(threads, source, qrels, orderBy, context.onProgress);
    return inParallel ?? await readByQuery(opened, scan, context.onProgress);
  } catch (error) {
    if (!(error instanceof Interleaved)) throw error;
    throw new InputError(`${source.name}: one query is written in two ways, such as two Unicode forms. Keep one.`);
  }
}

async function scanIds(opened: Opened, qrels: Qrels, orderBy: Purpose, Collecting: Collecting): Promise<PlacedRun> {
  const placement = emptyPlacement(qrels);
  let ranker: Ranker;
  const layout = await scanSource(opened, orderBy, (purpose) => {
    ranker = new Ranker(qrels, placement, purpose);
    return new Collecting(ranker.place);
  });
  return { ...joined(placement, [ranker!.findings]), format: layout.description };
}

function asLists(ranker: ListRanker, purpose: Purpose, source: Source): OnQuery {
  return (queries, index, rows) => {
    const query = ranker.queries.find(queries, index);
    if (ranker.run.present[query]) throw new Interleaved();
    const hits = Array.from(
      { length: rows.docs.count },
      (_, row) => ranker.see(query, { id: rows.docs.text(row) }, row),
    );
    const sorted = ranker.sorted(rows, hits, purpose);
    if (query < 0) ranker.run.onlyInRun.add(queries.text(index));
    else at(() => source.name, () => ranker.place(query, sorted));
  };
}

function queryFault({ present }: PlacedRun, qrels: Qrels): string | undefined {
  if (qrels.queries.count === 0 || present.includes(1)) return undefined;
  return `the run shares no query with ${qrels.name}, whose ids look like ${quote(qrels.queries.text(0))}. ` +
    "Check that both files use the same query ids.";
}
