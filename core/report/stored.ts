// Opens stored results and runs files, whether they are on disk or were dropped on the viewer.
import { InputError } from "../base/error.ts";
import type { Report } from "../base/report.ts";
import { isRecord, parsedOrNothing } from "../base/values.ts";
import { parseJsonOrLines } from "../input/json.ts";
import type { Path } from "../input/parsed.ts";
import type { Plan } from "../results/runs/plan.ts";
import type { Row } from "../results/runs/row.ts";
import { suiteReport } from "../suite/report.ts";
import { storedResult } from "../suite/stored.ts";

export interface StoredFile {
  name: string;
  /** Only its start, as a folder may hold more than fits in memory. Of a runs file, at least the first row. */
  text: string;
  read(): Promise<string>;
}

/** Gives the report on the runs files of one sweep or suite. */
export type RunsOpener<File> = (files: readonly File[]) => Promise<Report>;

export async function openStored<File extends StoredFile>(
  files: readonly File[],
  openRuns: RunsOpener<File>,
): Promise<Report> {
  if (areRuns(files)) return await openRuns(files);
  const [{ name, read }] = files;
  const text = await read();
  // Anything else, such as the page, would get advice on its syntax.
  const parsed = /^\s*\{/.test(text) ? parseJsonOrLines(text, name) : undefined;
  const value = parsed?.value;
  if (isRecord(value) && value.kind === "sweep") {
    throw new InputError(`${name}: a sweep's scores, without its rows. Use the runs_*.jsonl file beside it.`);
  }
  const placeOf = (path: Path): string => `${name}:${parsed!.lineOf(path) ?? 1}`;
  return suiteReport(storedResult({ source: { kind: "value", name, value }, format: "json", value, placeOf }));
}

/** Whether they are runs files. If not, there is just one, which should be a suite's result. */
export function areRuns(files: readonly Omit<StoredFile, "read">[]): boolean {
  const other = files.find(({ name, text }) => !/\.jsonl(\.gz)?$/i.test(name) && !/^\s*\{[^{\n]*"qid"\s*:/.test(text));
  if (other && files.length > 1) {
    throw new InputError(`${other.name}: only the runs_*.jsonl files of one run can be merged. Give this file alone.`);
  }
  return !other;
}

/** A results folder also holds a sweep's scores, and inputs. */
export function isResultOrRuns({ name, text }: Omit<StoredFile, "read">): boolean {
  const start = text.slice(0, 1000);
  if (/(?:^|[\\/])runs_[^\\/]*$/.test(name)) return true;
  return start.includes('"formatVersion"') && !/"kind":\s*"sweep"/.test(start);
}

/** The plan in a runs file's first row. */
export function planIn({ text }: StoredFile): Plan | undefined {
  return (parsedOrNothing(text.trimStart().split("\n", 1)[0]) as Partial<Row> | undefined)?.sweep;
}
