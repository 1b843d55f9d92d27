import { InputError } from "../../base/error.ts";
import { parseJson } from "../../input/json.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import type { Row } from "../../sections/sweep/row.ts";
import { collectRows } from "../../sections/sweep/row_index.ts";
import { summarise, type Summary } from "../../sections/sweep/summary.ts";
import type { Result } from "../../suite/result.ts";
import { storedResult } from "../../suite/stored.ts";
import { areRuns, refuseSweepScores, type StoredFile } from "../stored_kind.ts";

export type Dropped = { result: Result } | { summary: Summary; rows: Row[] };

/** What the files dropped on the viewer hold. */
export async function readDropped(dropped: readonly File[]): Promise<Dropped> {
  const files = await Promise.all(dropped.map(read));
  if (areRuns(files)) {
    const collected = collectRows(files);
    return { summary: summarise(collected), rows: collected.rows };
  }
  const [{ name, text }] = files;
  const value = /^\s*\{/.test(text) ? parseJson(text, name) : undefined;
  refuseSweepScores(value, name);
  return {
    result: storedResult({ source: { kind: "value", name, value }, format: "json", value, placeOf: () => name }),
  };
}

async function read(file: File): Promise<StoredFile> {
  const { name } = file;
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      if ((size += chunk.length) > LIMITS.documentBytes) output.error();
      else output.enqueue(chunk);
    },
  });
  const bytes = /\.gz$/i.test(name) ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const blob = await new Response(bytes.pipeThrough(limited)).blob().catch(() => {
    throw new InputError(
      size > LIMITS.documentBytes
        ? `${name}: larger than the viewer's limit of ${inMebibytes(LIMITS.documentBytes)}. Use evalsmith report.`
        : `${name}: cannot read it. Check that it is a file, and complete.`,
    );
  });
  // Unlike Blob.text, a FileReader obeys the byte order mark of the UTF-16 that PowerShell writes.
  const text = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob);
  });
  return { name, text };
}
