import { InputError } from "../../../base/error.ts";
import type { Report } from "../../../base/report.ts";
import { sweepReport } from "../../../results/runs/report.ts";
import { collectRows } from "../../../results/runs/row_index.ts";
import { summarise } from "../../../results/runs/summary.ts";
import { resultOfRows } from "../../../suite/from_rows.ts";
import { suiteReport } from "../../../suite/report.ts";
import { areRuns, isResultOrRuns, planIn, type StoredFile } from "../../stored.ts";
import { textOf } from "./files.ts";

/** The files of one report: a result, or the runs files of one run. */
export type Bundle = StoredFile[];

/**
 * Sorts files into reports, newest first, and adds to `problems`. Those of the `open` report join the new files of the
 * same run.
 */
export async function sortIntoReports(files: File[], open: Bundle, problems: string[]): Promise<Bundle[]> {
  const bundles: Bundle[] = [];
  const join = async (file: StoredFile): Promise<boolean> => {
    for (const bundle of bundles.filter(([first]) => areRuns([first]) && areRuns([file]))) {
      if (!await whyApart([...bundle, file])) return Boolean(bundle.push(file));
    }
    return false;
  };
  // A copy changes a file's time, but not the time in a sweep's names.
  const stamp = ({ name }: File): string => name.startsWith("runs_") ? name : "";
  files.sort((a, b) => stamp(b).localeCompare(stamp(a), "en") || b.lastModified - a.lastModified);
  const isAlone = files.length === 1;
  for (const file of files.filter(({ name }) => isAlone || !/\.(html?|md|xml|csv|png)$/i.test(name))) {
    try {
      const { name } = file;
      const text = await textOf(file);
      if (!isAlone && !isResultOrRuns({ name, text })) continue;
      // Cloned, because a slice would keep the whole text in memory.
      const firstLine = structuredClone(`${text.trimStart().split("\n", 1)[0]}\n`);
      const stored = { name, text: firstLine, read: () => textOf(file) };
      if (!await join(stored)) bundles.push([stored]);
    } catch (error) {
      problems.push(problemOf(error, file.name));
    }
  }
  for (const file of open) await join(file);

  const [first = [], ...others] = bundles;
  const lacksShards = (bundle: Bundle): boolean =>
    bundle.length > 0 && bundle.length < (planIn(bundle[0])?.shard?.count ?? 0);
  const stray = lacksShards(first) && [open, ...others].find((one) => !first.includes(one[0]) && lacksShards(one));
  const why = stray && await whyApart([...stray, ...first]);
  if (why) problems.push(why);
  if (bundles.length + problems.length === 0) problems.push("None of these is a result JSON or a runs_*.jsonl file.");
  return bundles;
}

/** Why the runs files cannot be merged, if so. When each is a different shard, their first rows are enough to tell. */
async function whyApart(files: Bundle): Promise<string | undefined> {
  try {
    if (collectRows(files).shards.length < files.length) await readRows(files);
  } catch (error) {
    return problemOf(error, nameOf(files));
  }
}

async function readRows(files: readonly StoredFile[]): Promise<ReturnType<typeof collectRows>> {
  return collectRows(await Array.fromAsync(files, async ({ name, read }) => ({ name, text: await read() })));
}

/** What `reportOfRuns` gives for files on disk. A sweep's rows are in memory already, so they come parsed. */
export async function openRuns(files: readonly StoredFile[]): Promise<Report> {
  const { rows, ...collected } = await readRows(files);
  if (collected.plan.suite !== undefined) return suiteReport(await resultOfRows(collected, rows));
  return Object.assign(sweepReport(summarise(collected)), { summaries: collected.summaries, parsedRows: rows });
}

export function nameOf(bundle: Bundle): string {
  return bundle.map(({ name }) => name).sort().join(", ");
}

export function problemOf(error: unknown, name: string): string {
  if (error instanceof InputError) return error.message;
  return `${name}: part of it is missing or damaged. Run evalsmith report on it to see which.`;
}
