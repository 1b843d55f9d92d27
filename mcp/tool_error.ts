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
