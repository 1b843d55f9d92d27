import type { OnProgress } from "../../../input/bytes.ts";
import { InputError, quote } from "../../../base/error.ts";
import { canBeReadTwice, type Source } from "../../../input/source.ts";
import { type Collector, HoldingCollector, type OnQuery, StreamingCollector } from "./collector.ts";
import { placeInParallel } from "./parallel.ts";
import type { Qrels } from "./qrels.ts";
import { emptyPlacement, Evidence, Interleaved, type Placement, Ranker } from "./ranker.ts";
import { scanSource } from "./scan.ts";
import type { Purpose } from "./scanner.ts";

export interface PlacedRun extends Placement {
  format: string;
}

/** Reads a run and places the judged documents in it. */
export async function readRun(
  source: Source,
  qrels: Qrels,
  orderBy: "score" | "rank",
  onProgress?: OnProgress,
): Promise<PlacedRun> {
  const place = async (Collecting: new (onQuery: OnQuery) => Collector): Promise<PlacedRun> => {
    const placement = emptyPlacement(qrels);
    const collectorFor = (purpose: Purpose): Collector =>
      new Collecting(new Ranker(qrels, placement, purpose === "score").place);
    return { ...placement, format: (await scanSource(source, orderBy, collectorFor, onProgress)).description };
  };

  let run: PlacedRun;
  if (!canBeReadTwice(source)) run = await place(HoldingCollector);
  else {
    // Nearly every run keeps a query's rows together and needs no memory. For the others, start again.
    try {
      run = await placeInParallel(source, qrels, orderBy, onProgress) ?? await place(StreamingCollector);
    } catch (error) {
      if (!(error instanceof Interleaved)) throw error;
      run = await place(HoldingCollector);
    }
  }
  const fault = faultOf(run, qrels);
  if (fault) throw new InputError(`${source.name}: ${fault}`);
  return run;
}

function faultOf({ present, evidence: [seen] }: Placement, qrels: Qrels): string | undefined {
  if (qrels.queries.count > 0 && !present.includes(1)) {
    return `the run shares no query with ${qrels.name}, whose ids look like ${quote(qrels.queries.text(0))}. ` +
      "Check that both files use the same query ids.";
  }
  const remedy = "Use --order-by rank (orderBy: rank) to follow the rank column, or else the file's order.";
  if (seen & Evidence.severalDocuments && !(seen & Evidence.differ)) {
    return `every query gives all its documents the same score, so the scores order nothing. ${remedy}`;
  }
  if (seen & Evidence.riseWithRank && !(seen & Evidence.fallWithRank)) {
    return `scores only rise with the rank, like distances, and would put the worst document first. ${remedy}`;
  }
}
