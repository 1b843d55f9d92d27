import type { OnProgress } from "./bytes.ts";

/** How a running section reports to whoever started it. */
export interface RunContext {
  onProgress?: OnProgress;
  /** Told what each file turned out to hold, for `doctor`. */
  onRead?(name: string, description: string): void;
}
