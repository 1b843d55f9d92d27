import type * as z from "zod";

export type Arguments = Record<string, unknown>;

/** What each tool's file exports. */
export interface Tool {
  name: string;
  title: string;
  description: string;
  input: z.ZodObject;
  output: z.ZodType;
  /** Such a tool reaches outside this machine's files, and may answer differently each time. */
  mayCallJudge?: boolean;
  /** Under `--live` it runs the user's commands, and writes recordings. */
  mayCallTargets?: boolean;
  /** `args` have passed `input`, but are as the client sent them: Zod's copy would lack any `__proto__` key. */
  run(args: Arguments, root: string, isLive: boolean): Promise<object>;
}

/** What a tool call gives: its result as JSON text, or an error for the model to read. */
export interface Answer {
  text: string;
  isError: boolean;
}

/** A tool error has no code, so its text starts with the class. `InvalidParams` means the caller can mend it. */
export function toolError(kind: "InvalidParams" | "InternalError", message: string): Answer {
  return { text: `${kind}: ${message}`, isError: true };
}

/** A failure that is no fault of the arguments, with a message that is safe to show. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";
}
