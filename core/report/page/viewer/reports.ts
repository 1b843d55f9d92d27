import { InputError } from "../../../base/error.ts";
import { collectRows } from "../../../results/runs/row_index.ts";
import { summarise } from "../../../results/runs/summary.ts";
import { historyOf } from "../../history/history.ts";
import { pointOfResult, pointOfRuns } from "../../history/point.ts";
import { areRuns, isResultOrRuns, planIn, resultIn, type StoredFile } from "../../stored_kind.ts";
import { historyOutline, suiteOutline, sweepOutline } from "../../outline/outline.ts";
import type { PageProps } from "../page.tsx";
import { textOf } from "./files.ts";

/** Only the first line is kept, as a folder may hold more than fits in memory. */
interface Source extends StoredFile {
  file: File;
}

/** The files of one report: a result, or the runs files of one sweep. */
export type Bundle = Source[];

/** Matches a zip, which is how CI artifacts download, or a tar. */
// deno-lint-ignore no-control-regex
const IS_ARCHIVE = /^PK\x03\x04|\0ustar/;

/**
 * Sorts files into reports, newest first, and adds to `problems`. Those of the `open` report join the new files of the
 * same sweep.
 */
export async function sortIntoReports(files: File[], open: Bundle, problems: string[]): Promise<Bundle[]> {
  const bundles: Bundle[] = [];
  const join = async (source: Source): Promise<boolean> => {
    for (const bundle of bundles.filter(([first]) => areRuns([first]) && areRuns([source]))) {
      if (!await whyApart([...bundle, source])) return Boolean(bundle.push(source));
    }
    return false;
  };
  // A copy changes a file's time, but not the time in a sweep's names.
  const stamp = ({ name }: File): string => name.startsWith("runs_") ? name : "";
  const newestFirst = files.toSorted((a, b) =>
    stamp(b).localeCompare(stamp(a), "en") || b.lastModified - a.lastModified
  );
  const isAlone = files.length === 1;
  for (const file of newestFirst.filter(({ name }) => isAlone || !/\.(html?|md|xml|csv|png)$/i.test(name))) {
    try {
      const { name } = file;
      const text = await textOf(file);
      if (IS_ARCHIVE.test(text.slice(0, 300))) {
        throw new InputError(`${name}: an archive. Unpack it, and drop the files or the folder that it holds.`);
      }
      if (!isAlone && !isResultOrRuns({ name, text })) continue;
      // Cloned, because a slice would keep the whole text in memory.
      const source = { file, name, text: structuredClone(`${text.trimStart().split("\n", 1)[0]}\n`) };
      if (!await join(source)) bundles.push([source]);
    } catch (error) {
      problems.push(problemOf(error, file.name));
    }
  }
  for (const source of open) await join(source);

  const [first, ...others] = bundles;
  const lacksShards = (bundle: Bundle = []): boolean =>
    bundle.length > 0 && bundle.length < (planIn(bundle[0])?.shard?.count ?? 0);
  const stray = lacksShards(first) && [open, ...others].find((one) => !first.includes(one[0]) && lacksShards(one));
  const why = stray && await whyApart([...stray, ...first]);
  if (why) problems.push(why);
  if (!first && problems.length === 0) problems.push("None of these is a result JSON or a sweep's runs_*.jsonl file.");
  return bundles;
}

/** Why the runs files cannot be merged, if so. When each is a different shard, their first rows are enough to tell. */
async function whyApart(sources: Bundle): Promise<string | undefined> {
  try {
    if (collectRows(sources).shards.length < sources.length) collectRows(await read(sources));
  } catch (error) {
    return problemOf(error, nameOf(sources));
  }
}

function read(bundle: Bundle): Promise<StoredFile[]> {
  return Array.fromAsync(bundle, async ({ name, file }) => ({ name, text: await textOf(file) }));
}

export async function contentOf(bundle: Bundle): Promise<PageProps> {
  const files = await read(bundle);
  if (!areRuns(files)) {
    const result = resultIn(files[0].name, files[0].text);
    return { outline: suiteOutline(result), result };
  }
  const collected = collectRows(files);
  const result = summarise(collected);
  return { outline: sweepOutline(result, collected.summaries), result, rows: collected.rows };
}

export async function historyContent(newestFirst: Bundle[]): Promise<PageProps> {
  const points = await Array.fromAsync(newestFirst.toReversed(), async (bundle) => {
    const files = await read(bundle);
    return areRuns(files)
      ? pointOfRuns(nameOf(bundle), collectRows(files))
      : pointOfResult(files[0].name, files[0].text);
  });
  const result = historyOf(points);
  return { outline: historyOutline(result), result };
}

export function nameOf(bundle: Bundle): string {
  return bundle.map(({ name }) => name).sort().join(", ");
}

export function problemOf(error: unknown, name: string): string {
  if (error instanceof InputError) return error.message;
  return `${name}: part of it is missing or damaged. Run evalsmith report on it to see which.`;
}
