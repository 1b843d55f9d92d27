import { InputError } from "../../base/error.ts";
import { parsedOrNothing } from "../../base/values.ts";
import { readText, readUtf8 } from "../../input/bytes.ts";
import { filesUnder, fileUnder, isFolder, type Source } from "../../input/source.ts";
import type { Plan } from "../../results/runs/plan.ts";
import type { Row } from "../../results/runs/row.ts";
import { noRows } from "../../results/runs/row_index.ts";
import { linesOf, scanRuns } from "../../results/runs/runs_reader.ts";
import { FORMAT_VERSION, type Result } from "../../suite/result.ts";
import { areRuns, isResult, refuseSweepScores } from "../stored_kind.ts";
import { type History, historyOf } from "./history.ts";
import { type Point, pointOfResult, pointOfRuns } from "./point.ts";
/** Enough to tell what kind of file it is. */
const START_BYTES = 16 * 1024;

/** The files to read, with those under each folder. A folder may hold other things, which are left out. */
export async function storedFilesIn(sources: readonly Source[]): Promise<Source[]> {
  const files: Source[] = [];
  for (const source of sources) {
    if (!isFolder(source)) {
      files.push(source);
      continue;
    }
    const before = files.length;
    for (const path of filesUnder(source).sort(new Intl.Collator("en", { numeric: true }).compare)) {
      const file = fileUnder(source, path);
      if (/(?:^|\/)runs_[^/]*\.jsonl(\.gz)?$/.test(path)) files.push(file);
      else if (/\.json(\.gz)?$/.test(path) && isResult(await startOf(file))) files.push(file);
    }
    if (files.length === before) {
      throw new InputError(`${source.name}: the folder has no result JSON and no runs_*.jsonl. Check the path.`);
    }
  }
  return files;
}

/** One file after another, so that only one is ever whole in memory. */
export async function readHistory(files: readonly Source[]): Promise<History> {
  const points: Point[] = [];
  const sweeps = new Map<unknown, Source[]>();
  for (const file of files) {
    const text = await startOf(file);
    if (!areRuns([{ name: file.name, text }])) {
      points.push(resultPoint(file.name, await readText(file)));
      continue;
    }
    // The shards of one commit are one sweep.
    const plan = await planIn(file);
    const shards = sweeps.getOrInsert(plan?.shard && plan.commit || file, []);
    shards.push(file);
    const collected = (await scanRuns(shards)).result();
    if (!collected) throw noRows(shards);
    // A later point of the same commit replaces an earlier one.
    points.push(pointOfRuns(file.name, collected));
  }
  return historyOf(points);
}

/** Whether runs files are of several commits, and so no shards of one sweep. */
export async function areOfSeveralCommits(files: readonly Source[]): Promise<boolean> {
  const plans = await Promise.all(files.map(planIn));
  return !plans.some((plan) => plan?.shard) && new Set(plans.map((plan) => plan?.commit)).size > 1;
}

async function planIn(file: Source): Promise<Plan | undefined> {
  for await (const { text } of linesOf(file)) return (parsedOrNothing(text) as Partial<Row> | undefined)?.sweep;
}

/** Checking every field of hundreds of results would take most of the time, so only what is used is relied on. */
function resultPoint(name: string, text: string): Point {
  const value = parsedOrNothing(text);
  refuseSweepScores(value, name);
  try {
    if ((value as Result).formatVersion === FORMAT_VERSION) return pointOfResult(name, value as Result);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw new InputError(`${name}: not a whole evalsmith result. Run evalsmith report on it alone to see why.`);
}

export async function startOf(source: Source): Promise<string> {
  for await (const chunk of readUtf8(source)) return new TextDecoder().decode(chunk.subarray(0, START_BYTES));
  return "";
}
