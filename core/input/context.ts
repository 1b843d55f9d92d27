import type { OnProgress } from "./bytes.ts";

/** How a running section reports to whoever started it. */
export interface RunContext {
  onProgress?: OnProgress;
  /** Told of every file that is read, and what it held, if worth saying: `doctor` prints that, and no report may replace the file. */
  onRead?(name: string, description: string): void;
  /** Lets the sections of one run of a suite share what they read. See `readOnce`. */
  pastReads?: PastRead[];
  /** Read and validate, and call no model. */
  onlyValidates?: boolean;
}

/** A read that one run of a suite has made, with what it told `onRead`. */
export interface PastRead {
  key: readonly unknown[];
  result: Promise<unknown>;
  files: [name: string, description: string][];
}
