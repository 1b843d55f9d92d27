import { canBeReadTwice } from "../../input/source.ts";
import { type Collector, Interleaved, type OnQuery, StreamingCollector } from "./collector.ts";
import { HoldingCollector } from "./holding.ts";
import type { Layout } from "./layout.ts";
import { NestedScanner } from "./nested_scanner.ts";
import { open, type Opened } from "./opened.ts";
import { RecordScanner } from "./record_scanner.ts";
import { Window } from "./window.ts";

/**
 * Gives each query's rows to a new reader, and returns it. Nearly every file keeps a query's rows together, and is read
 * in constant memory. When the reader throws `Interleaved`, another starts again with every row held. A pipe cannot
 * start again, so it is held from the first.
 */
export async function scanByQuery<Reader extends { onQuery: OnQuery }>(
  opened: Opened,
  layout: Layout,
  newReader: () => Reader,
  isHeld = !canBeReadTwice(opened.source),
): Promise<Reader> {
  const reader = newReader();
  try {
    await scan(opened, layout, isHeld ? new HoldingCollector(reader.onQuery) : new StreamingCollector(reader.onQuery));
    return reader;
  } catch (error) {
    if (isHeld || !(error instanceof Interleaved)) throw error;
    await using reopened = await open(opened.source, opened.onProgress);
    return await scanByQuery(reopened, layout, newReader, true);
  }
}

async function scan({ source, chunks }: Opened, layout: Layout, collector: Collector): Promise<void> {
  const window = new Window(source);
  const scanner = layout.syntax === "nested"
    ? new NestedScanner(window, layout.purpose, collector)
    : new RecordScanner(window, layout, collector);
  try {
    await window.slideOver(chunks, () => scanner.scan(), layout.start);
    scanner.finish();
    collector.finish();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw window.error("too large to hold in memory. Save it as a file with each query's rows together.");
  }
}
