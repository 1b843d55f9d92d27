import type { Collector } from "./collector.ts";
import { detectLayout } from "../records/detect.ts";
import type { Layout } from "./layout.ts";
import { NestedScanner } from "./nested_scanner.ts";
import type { Opened } from "./opened.ts";
import { RecordScanner } from "./record_scanner.ts";
import type { Purpose, Scanner } from "./scanner.ts";
import { Window } from "./window.ts";

/** Without scores, only ranks or the file's order can order a run. */
export function purposeFor(layout: Layout, asked: Purpose): Purpose {
  if (asked !== "score" || layout.syntax === "nested") return asked;
  if (layout.columns.value < 0) return "rank";
  return layout.hasDistances ? "distance" : "score";
}

/** Reads a whole source, in any format, into the collector that `collectorFor` makes once the format is known. */
export async function scanSource(
  { source, chunks }: Opened,
  asked: Purpose,
  collectorFor: (purpose: Purpose) => Collector,
): Promise<Layout> {
  const window = new Window(source);
  let reading: { layout: Layout; collector: Collector; scanner: Scanner } | undefined;
  const begin = (): NonNullable<typeof reading> => {
    const layout = detectLayout(window, asked);
    const purpose = purposeFor(layout, asked);
    const collector = collectorFor(purpose);
    const scanner = layout.syntax === "nested"
      ? new NestedScanner(window, purpose, collector)
      : new RecordScanner(window, layout, purpose, collector);
    return { layout, collector, scanner };
  };
  try {
    await window.slideOver(chunks, () => (reading ??= begin()).scanner.scan());
    reading!.scanner.finish();
    reading!.collector.finish();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw window.error("too large to hold in memory. Save it as a file with each query's rows together.");
  }
  return reading!.layout;
}
