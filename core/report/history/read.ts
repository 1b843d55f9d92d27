import { InputError } from "../../base/error.ts";
import { readText } from "../../input/bytes.ts";
import { canBeReadTwice, filesUnder, fileUnder, isFolder, type Source } from "../../input/source.ts";
import { noRows } from "../../results/runs/row_index.ts";
import { linesOf, scanRuns } from "../../results/runs/runs_reader.ts";
import { areRuns, isResultOrRuns, planIn, type StoredFile } from "../stored_kind.ts";
import { type History, historyOf } from "./history.ts";
import { pointOfResult, pointOfRuns } from "./point.ts";
/** Its `text` is enough to tell its kind, and holds the whole first row of a runs file. */
interface OpenedFile extends StoredFile {
  source: Source;
}

/** The files to read, with those under each folder. A folder may hold other things, which are left out. */
export async function storedFilesIn(named: readonly Source[]): Promise<OpenedFile[]> {
  const files: OpenedFile[] = [];
  for (const source of named) {
    if (!isFolder(source)) {
      files.push(await opened(source));
      continue;
    }
    const paths = filesUnder(source).filter((path) => /(?:\.json|(?:^|\/)runs_[^/]*\.jsonl)(?:\.gz)?$/.test(path));
    paths.sort(new Intl.Collator("en", { numeric: true }).compare);
    const found = (await Array.fromAsync(paths, (path) => opened(fileUnder(source, path)))).filter(isResultOrRuns);
    if (found.length === 0) {
      throw new InputError(`${source.name}: the folder has no result JSON and no runs_*.jsonl. Check the path.`);
    }
    files.push(...found);
  }
  return files;
}

async function opened(given: Source): Promise<OpenedFile> {
  const { name } = given;
  // A pipe can be read only once, so its text is kept.
  const source: Source = canBeReadTwice(given) ? given : { kind: "text", name, text: await readText(given) };
  let text = "";
  for await (const line of linesOf(source)) {
    text += `${line.text}\n`;
    if (text.length > 1000) break;
  }
  return { name, source, text: areRuns([{ name, text }]) ? text : structuredClone(text.slice(0, 1000)) };
}

/** Whether these are several results, or runs files of several commits. Otherwise they are the parts of one sweep. */
export function areOfSeveralRuns(files: readonly StoredFile[]): boolean {
  if (!files.some((file) => areRuns([file]))) return files.length > 1;
  const plans = files.map(planIn);
  return !plans.some((plan) => plan?.shard) && new Set(plans.map((plan) => plan?.commit)).size > 1;
}

/** One run after another, so that only one is ever whole in memory. */
export async function readHistory(files: readonly OpenedFile[]): Promise<History> {
  // The shards of one commit are one sweep.
  const runs = Map.groupBy(files, (file) => planIn(file)?.shard && planIn(file)!.commit || file).values();
  const points = await Array.fromAsync(runs, async (parts) => {
    const { name, source } = parts.at(-1)!;
    if (!areRuns(parts)) return pointOfResult(name, await readText(source));
    const collected = (await scanRuns(parts.map(({ source }) => source))).result();
    if (!collected) throw noRows(parts);
    return pointOfRuns(name, collected);
  });
  return historyOf(points);
}
