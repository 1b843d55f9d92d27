import { InputError, quote } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { at } from "../../input/parsed.ts";
import { type HitFields, noFields } from "../../trials/hits.ts";
import { Interleaved, type OnQuery } from "../scan/collector.ts";
import type { Purpose } from "../scan/layout.ts";
import { open, type Opened } from "../scan/opened.ts";
import { orderFault } from "../scan/order.ts";
import { placeInParallel } from "../threads/parallel.ts";
import { emptyPlacement, type PlacedRun } from "../scan/placement.ts";
import { joined, Ranker } from "../scan/ranker.ts";
import { scanByQuery } from "../scan/scan.ts";
import type { Threads } from "../threads/threads.ts";
import { TOP } from "../top.ts";
import { batchesOf } from "./batches.ts";
import { formatOf } from "./format.ts";
import { type ListOptions, ListRanker } from "./list_ranker.ts";
import { idFault } from "./mismatch.ts";
import type { Qrels } from "./qrels.ts";
import { placeRecords } from "./run_records.ts";

export interface RunOptions extends ListOptions, HitFields {
  orderBy?: "score" | "rank";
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
  const { docId, docText, docIdPattern, depth, orderBy = "score" } = options;
  const bySnippets = qrels.kind === "snippets";
  const { layout, header } = formatOf(opened, { purpose: orderBy, docId, docText, text: bySnippets });
  if (!layout) {
    const ranker = new ListRanker(qrels, options);
    await placeRecords(batchesOf(opened, header), { name: source.name, qrels, ranker }, options);
    return { ...await ranker.finish(source.name, context), format: "records of hits" };
  }
  const path = docId ?? docText;
  if (path !== undefined) throw new InputError(`${source.name}: ${noFields(path)}`);

  const { purpose, description: format } = layout;
  try {
    if (bySnippets || docIdPattern !== undefined || depth !== TOP || options.sizedBy !== undefined) {
      const { ranker } = await scanByQuery(
        opened,
        layout,
        () => asLists(new ListRanker(qrels, options), purpose, source),
      );
      return { ...await ranker.finish(source.name, context), format };
    }
    const inParallel = await placeInParallel(threads, opened, layout, qrels);
    if (inParallel) return { ...inParallel, format };
    const ranker = await scanByQuery(opened, layout, () => new Ranker(qrels, emptyPlacement(qrels), purpose));
    return { ...joined(qrels, ranker.placement, [ranker.findings]), format };
  } catch (error) {
    if (!(error instanceof Interleaved)) throw error;
    throw new InputError(`${source.name}: one query is written in two ways, such as two Unicode forms. Keep one.`);
  }
}

function asLists(ranker: ListRanker, purpose: Purpose, source: Source): { ranker: ListRanker; onQuery: OnQuery } {
  const onQuery: OnQuery = (queries, index, rows) => {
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
  return { ranker, onQuery };
}

function queryFault({ present }: PlacedRun, qrels: Qrels): string | undefined {
  if (qrels.queries.count === 0 || present.includes(1)) return undefined;
  return `the run shares no query with ${qrels.name}, whose ids look like ${quote(qrels.queries.text(0))}. ` +
    "Check that both files use the same query ids.";
}
