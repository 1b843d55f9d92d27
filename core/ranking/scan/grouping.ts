import type { OnProgress } from "../../input/bytes.ts";
import { canBeReadTwice } from "../../input/source.ts";
import { type Collector, Interleaved, type OnQuery, StreamingCollector } from "./collector.ts";
import { HoldingCollector } from "../records/holding.ts";
import { open, type Opened } from "./opened.ts";

export type Collecting = new (onQuery: OnQuery) => Collector;

/**
 * Nearly every file keeps a query's rows together, and is read in constant memory. When `read` throws `Interleaved`,
 * it starts again with every row held. A pipe cannot start again, so it is held from the first.
 */
export async function readByQuery<Result>(
  opened: Opened,
  read: (opened: Opened, Collecting: Collecting) => Promise<Result>,
  onProgress?: OnProgress,
): Promise<Result> {
  if (!canBeReadTwice(opened.source)) return await read(opened, HoldingCollector);
  try {
    return await read(opened, StreamingCollector);
  } catch (error) {
    if (!(error instanceof Interleaved)) throw error;
    await using reopened = await open(opened.source, onProgress);
    return await read(reopened, HoldingCollector);
  }
}
