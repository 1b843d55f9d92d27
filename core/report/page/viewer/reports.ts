import { InputError } from "../../../base/error.ts";
import { parseJson } from "../../../input/json.ts";
import type { Row } from "../../../results/runs/row.ts";
import { collectRows } from "../../../results/runs/row_index.ts";
import { summarise, type Summary } from "../../../results/runs/summary.ts";
import type { Result } from "../../../suite/result.ts";
import { storedResult } from "../../../suite/stored.ts";
import { areRuns, isResult, refuseSweepScores, type StoredFile } from "../../stored_kind.ts";
import { textOf } from "./files.ts";

export type Content = { result: Result } | { summary: Summary; rows: Row[] };

/** Only the first line is kept, as a folder may hold more than fits in memory. */
interface Source extends StoredFile {
  file: File;
}

/** The files of one report: a result, or the runs files of one sweep. */
export type Bundle = Source[];

export interface Sorted {
  /** Newest first. */
  bundles: Bundle[];
  problems: string[];
}

/** Sorts files into reports. Those of the `open` report join the new files of the same sweep. */
export async function sortIntoReports(files: readonly File[], open: Bundle = []): Promise<Sorted> {
  const bundles: Bundle[] = [];
  const problems: string[] = [];
  const isAlone = files.length === 1;
  for (const file of newestFirst(files).filter(({ name }) => isAlone || !IS_OTHER_FORMAT.test(name))) {
    try {
      const text = await textOf(file);
      if (!isAlone && !isOurs({ name: file.name, text })) continue;
      // The copy lets go of the rest of the text.
      const source = { file, name: file.name, text: structuredClone(text.trimStart().split("\n", 1)[0]) };
      if (!await joinOne(bundles, source)) bundles.push([source]);
    } catch (error) {
      problems.push(problemOf(error, file.name));
    }
  }
  for (const source of open) await joinOne(bundles, source);
  if (bundles.length + problems.length === 0) {
    problems.push("None of these files is a result JSON or a sweep's runs_*.jsonl file.");
  }
  return { bundles, problems };
}

const IS_OTHER_FORMAT = /\.(html?|md|xml|csv|tsv|ya?ml|log|png)$/i;

/** A results folder also holds a sweep's scores, and perhaps its inputs. */
function isOurs({ name, text }: StoredFile): boolean {
  return name.startsWith("runs_") || isResult(text);
}

/** A copy changes a file's time, but not the time in a sweep's names. */
function newestFirst(files: readonly File[]): File[] {
  const byTime = files.toSorted((a, b) => b.lastModified - a.lastModified);
  const isRuns = ({ name }: File): boolean => name.startsWith("runs_");
  const runs = byTime.filter(isRuns).sort((a, b) => b.name.localeCompare(a.name, "en"));
  return [...runs, ...byTime.filter((file) => !isRuns(file))];
}

async function joinOne(bundles: Bundle[], source: Source): Promise<boolean> {
  for (const bundle of bundles) {
    if (!await belongTogether([...bundle, source])) continue;
    bundle.push(source);
    return true;
  }
  return false;
}

/** Whether the files are of one sweep and repeat no row. Their first rows tell, if each is another shard. */
async function belongTogether(sources: Bundle): Promise<boolean> {
  try {
    if (!areRuns(sources)) return false;
    const { shards } = collectRows(sources.map(({ name, text }) => ({ name, text: `${text}\n` })));
    if (shards.length < sources.length) await contentOf(sources);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export async function contentOf(bundle: Bundle): Promise<Content> {
  const files = await Promise.all(bundle.map(async ({ name, file }) => ({ name, text: await textOf(file) })));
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

export function nameOf(bundle: Bundle): string {
  return bundle.map(({ name }) => name).sort().join(", ");
}

export function problemOf(error: unknown, name: string): string {
  if (error instanceof InputError) return error.message;
  return `${name}: part of it is missing or damaged. Run evalsmith report on it to see which.`;
}
