import type { OnProgress } from "../../../input/bytes.ts";
import { InputError, quote } from "../../../base/error.ts";
import type { Source } from "../../../input/source.ts";
import { HoldingCollector, type OnQuery } from "./collector.ts";
import { IdIndex, IdList } from "./ids.ts";
import { Rows } from "./rows.ts";
import { scanSource } from "./scan.ts";

/** Judgments grouped by query, each document once. */
export interface Qrels {
  name: string;
  format: string;
  queries: IdList;
  /** The judgments of query `q` are `starts[q]` up to `starts[q + 1]`. */
  starts: Int32Array;
  docs: IdList;
  grades: Float64Array;
}

export async function readQrels(source: Source, onProgress?: OnProgress): Promise<Qrels> {
  const queries = new IdList(), kept = new Rows(), index = new IdIndex(), starts = [0];
  const keep: OnQuery = (ids, query, rows) => {
    queries.pushFrom(ids, query);
    index.reset(rows.docs, rows.docs.count);
    for (let row = 0; row < rows.docs.count; row++) {
      const earlier = index.put(row);
      if (earlier < 0) kept.copy(rows, row);
      else if (rows.values[earlier] !== rows.values[row]) {
        throw new InputError(
          `${source.name}:${rows.marks[row]}: conflicting grades for query ${quote(ids.text(query))}, document ` +
            `${quote(rows.docs.text(row))}: ${rows.values[row]} here and ${rows.values[earlier]} on line ` +
            `${rows.marks[earlier]}. Keep one.`,
        );
      }
    }
    starts.push(kept.docs.count);
  };
  const layout = await scanSource(source, "qrels", () => new HoldingCollector(keep), onProgress);
  return {
    name: source.name,
    format: layout.description,
    queries,
    starts: Int32Array.from(starts),
    docs: kept.docs,
    grades: kept.values.subarray(0, kept.docs.count),
  };
}
