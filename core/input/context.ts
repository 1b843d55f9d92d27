import type { OnProgress } from "./bytes.ts";
import type { Source } from "./source.ts";

/** How a running section reports to whoever started it. */
export interface RunContext {
  onProgress?: OnProgress;
  /** Called for each file read. `doctor` prints the description, and no report may overwrite the file. */
  onRead?(name: string, description: string): void;
  /** Lets the sections of one run of a suite share what they read. See `readOnce`. */
  pastReads?: Map<string, PastRead>;
  /** Read and validate, and call no model. */
  onlyValidates?: boolean;
}

/** A read that one run of a suite has made, with what it told `onRead`. */
interface PastRead {
  result: Promise<unknown>;
  files: [name: string, description: string][];
}

/** Every source that a read depends on, and every setting. */
type Dependency = Source | string | number | undefined;

/** Caches a read for one run of a suite. Every caller still gets the `onRead` calls, and any error. */
export function readOnce<Result>(
  context: RunContext,
  dependencies: readonly Dependency[],
  read: (context: RunContext) => Promise<Result>,
): Promise<Result> {
  const key = JSON.stringify(dependencies);
  const files: PastRead["files"] = [];
  const past = context.pastReads?.get(key) ??
    { files, result: read({ ...context, onRead: (...file) => files.push(file) }) };
  context.pastReads?.set(key, past);
  return past.result.finally(() => past.files.forEach((file) => context.onRead?.(...file))) as Promise<Result>;
}
