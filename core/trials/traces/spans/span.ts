import type { Fields } from "../fields.ts";

/** A span, from whichever exporter. */
export interface Span {
  traceId: string;
  id: string;
  parent: string;
  name: string;
  /** In the exporter's unit. Nanoseconds since 1970 do not fit a double. */
  start: bigint | undefined;
  end: bigint | undefined;
  failed: boolean;
  attributes: Map<string, unknown>;
  written: Fields;
  /** For the top of a trace, where a tracer keeps the agent's input and output: they may be a conversation. */
  conversation?: Fields;
  /** The spans that it says are under it. */
  children?: string[];
}

/** How one tool writes its spans. */
export interface Exporter {
  isSpan(item: Fields): boolean;
  spanOf(item: Fields): Span;
}
