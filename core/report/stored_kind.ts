import { InputError } from "../base/error.ts";
import { isRecord, parsedOrNothing } from "../base/values.ts";
import { parseJsonOrLines } from "../input/json.ts";
import type { Path } from "../input/parsed.ts";
import type { Plan } from "../results/runs/plan.ts";
import type { Row } from "../results/runs/row.ts";
import type { Result } from "../suite/result.ts";
import { storedResult } from "../suite/stored.ts";
/** A stored file, of which `text` may be only the start. */
export interface StoredFile {
  name: string;
  text: string;
}

/** Whether the files are a sweep's runs files. If not, there is just one, which should be a suite's result. */
export function areRuns(files: readonly StoredFile[]): boolean {
  const other = files.find(({ name, text }) => !/\.jsonl(\.gz)?$/i.test(name) && !/^\s*\{[^{\n]*"qid"\s*:/.test(text));
  if (other && files.length > 1) {
    throw new InputError(
      `${other.name}: only the runs_*.jsonl files of one sweep can be merged. Give this file alone.`,
    );
  }
  return !other;
}

/** A results folder also holds a sweep's scores, and inputs. */
export function isResultOrRuns({ name, text }: StoredFile): boolean {
  const start = text.slice(0, 1000);
  if (/(?:^|[\\/])runs_[^\\/]*$/.test(name)) return true;
  return start.includes('"formatVersion"') && !/"kind":\s*"sweep"/.test(start);
}

/** The plan in a runs file's first row. */
export function planIn({ text }: StoredFile): Plan | undefined {
  return (parsedOrNothing(text.trimStart().split("\n", 1)[0]) as Partial<Row> | undefined)?.sweep;
}

export function resultIn(name: string, text: string): Result {
  // Anything else, such as the page, would get advice on its syntax.
  const parsed = /^\s*\{/.test(text) ? parseJsonOrLines(text, name) : undefined;
  const value = parsed?.value;
  if (isRecord(value) && value.kind === "sweep") {
    throw new InputError(`${name}: a sweep's scores, without its rows. Use the runs_*.jsonl file beside it.`);
  }
  const placeOf = (path: Path): string => `${name}:${parsed!.lineOf(path) ?? 1}`;
  return storedResult({ source: { kind: "value", name, value }, format: "json", value, placeOf });
}
