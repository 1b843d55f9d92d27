import type { Fields } from "./fields.ts";
import type { CallLog } from "./log.ts";

/** A way of laying out a trace file. `items` are its lines, the members of its list, or its one object. */
export interface TraceFormat {
  /** The names of what it reads, for messages. */
  names: readonly string[];
  recognises(items: readonly Fields[]): boolean;
  read(items: readonly Fields[], log: CallLog, traceId?: string): void;
  /** The last reply, where it is in no message. */
  answerIn?(items: readonly Fields[]): string | undefined;
  /** Whether one file can hold several traces, for `traceId` to choose from. */
  hasTraceIds?: boolean;
}
