import { InputError } from "../../../base/error.ts";
import { type Collected, collectRows } from "../../../results/runs/row_index.ts";
import { summarise } from "../../../results/runs/summary.ts";
import { areRuns, isResultOrRuns, resultIn, type StoredFile } from "../../stored_kind.ts";
import { outlineOf } from "../outline/outline.ts";
import type { PageProps } from "../page.tsx";
import { textOf } from "./files.ts";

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
      if (IS_ARCHIVE.test(text.slice(0, 300))) {
        throw new InputError(`${file.name}: an archive. Unpack it, and drop the files or the folder that it holds.`);
      }
      if (!isAlone && !isResultOrRuns({ name: file.name, text })) continue;
      // The copy lets go of the rest of the text.
      const source = { file, name: file.name, text: structuredClone(text.trimStart().split("\n", 1)[0]) };
      if (!await joinOne(bundles, source)) bundles.push([source]);
    } catch (error) {
      problems.push(problemOf(error, file.name));
    }
  }
  for (const source of open) await joinOne(bundles, source);
  problems.push(...strayShard(bundles[0] ?? [], [open, ...bundles.slice(1)]));
  if (bundles.length + problems.length === 0) {
    problems.push("None of these files is a result JSON or a sweep's runs_*.jsonl file.");
  }
  return { bundles, problems };
}

/** A zip, as which CI artifacts are downloaded, or a tar. */
// deno-lint-ignore no-control-regex
const IS_ARCHIVE = /^PK\x03\x04|\0ustar/;
const IS_OTHER_FORMAT = /\.(html?|md|xml|csv|tsv|ya?ml|log|png)$/i;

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
    const { shards } = firstRowsOf(sources);
    if (shards.length < sources.length) await contentOf(sources);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function firstRowsOf(sources: Bundle): Collected {
  return collectRows(sources.map(({ name, text }) => ({ name, text: `${text}\n` })));
}

/** If the report that opens lacks shards, says why another that lacks some does not complete it. */
function strayShard(first: Bundle, others: Bundle[]): string[] {
  const lacksShards = (bundle: Bundle): boolean => {
    if (bundle.length === 0 || !bundle[0].text.includes('"shard":{')) return false;
    const { plan, shards } = firstRowsOf(bundle);
    return shards.length < (plan.shard?.count ?? 0);
  };
  try {
    const other = lacksShards(first) && others.find((bundle) => !first.includes(bundle[0]) && lacksShards(bundle));
    if (other) firstRowsOf([...other, ...first]);
    return [];
  } catch (error) {
    return [problemOf(error, nameOf(first))];
  }
}

export async function contentOf(bundle: Bundle): Promise<PageProps> {
  const files = await Promise.all(bundle.map(async ({ name, file }) => ({ name, text: await textOf(file) })));
  if (areRuns(files)) {
    const collected = collectRows(files);
    const result = summarise(collected);
    return { outline: outlineOf(result), result, rows: collected.rows };
  }
  const result = resultIn(files[0].name, files[0].text);
  return { outline: outlineOf(result), result };
}

export function nameOf(bundle: Bundle): string {
  return bundle.map(({ name }) => name).sort().join(", ");
}

export function problemOf(error: unknown, name: string): string {
  if (error instanceof InputError) return error.message;
  return `${name}: part of it is missing or damaged. Run evalsmith report on it to see which.`;
}
