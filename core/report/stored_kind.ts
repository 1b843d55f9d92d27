import { InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";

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

export function refuseSweepScores(value: unknown, name: string): void {
  if (isRecord(value) && value.kind === "sweep") {
    throw new InputError(`${name}: a sweep's scores, without its rows. Use the runs_*.jsonl file beside it.`);
  }
}

/** Whether the text starts as a suite's result does. A results folder also holds a sweep's scores, and inputs. */
export function isResult(text: string): boolean {
  const start = text.slice(0, 1000);
  return start.includes('"formatVersion"') && !/"kind":\s*"sweep"/.test(start);
}
