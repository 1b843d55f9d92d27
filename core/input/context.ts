import type { OnProgress } from "./bytes.ts";

/** How a running section reports to whoever started it. */
export interface RunContext {
  onProgress?: OnProgress;
  /** Told of every file that is read, and what it held: `doctor` prints that, and no report may replace the file. */
  onRead?(name: string, description: string): void;
  /** Read and validate, and call no model. */
  onlyValidates?: boolean;
}
