import { InputError } from "../base/error.ts";
import { readText } from "../input/bytes.ts";
import { canBeReadTwice, filesUnder, fileUnder, isFolder, type Source } from "../input/source.ts";
import { readLines } from "../input/lines.ts";
import { areRuns, isResultOrRuns, type StoredFile } from "./stored.ts";

export type DiskFile = StoredFile & { source: Source };

/** The files to read, with those under each folder. A folder may hold other things, which are left out. */
export async function storedFilesIn(named: readonly Source[]): Promise<DiskFile[]> {
  const files: DiskFile[] = [];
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

async function opened(given: Source): Promise<DiskFile> {
  const { name } = given;
  // A pipe can be read only once, so its text is kept.
  const source: Source = canBeReadTwice(given) ? given : { kind: "text", name, text: await readText(given) };
  let text = "";
  for await (const line of readLines(source)) {
    text += `${line.text}\n`;
    if (text.length > 1000) break;
  }
  // Cloned, because a slice would keep the whole line in memory.
  if (!areRuns([{ name, text }])) text = structuredClone(text.slice(0, 1000));
  return { name, source, text, read: () => readText(source) };
}
