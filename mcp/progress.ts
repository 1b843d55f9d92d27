import { isRecord } from "../core/base/values.ts";
import { MCP_LIMITS } from "./limits.ts";
import type { ServerNotification } from "./sdk.ts";

/** Whether a message, or any in a batch, carries a progress token. */
export function asksForProgress(message: unknown): boolean {
  if (Array.isArray(message)) return message.some(asksForProgress);
  const params = isRecord(message) && message.method === "tools/call" && message.params;
  return isRecord(params) && isRecord(params._meta) && params._meta.progressToken !== undefined;
}

/**
 * Until it is disposed of, tells a client that gave a token how many seconds its call has taken, so that it goes on
 * waiting. The server keeps the time because a worker that is computing, or a call in the queue, can say nothing.
 */
export function reportProgress(
  tool: string,
  progressToken: string | number | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): Disposable | undefined {
  if (progressToken === undefined) return undefined;
  let progress = 0;
  const timer = setInterval(() => {
    progress += MCP_LIMITS.progressSeconds;
    const params = { progressToken, progress, message: `${tool} has taken ${progress} s` };
    // A client that has gone cancels the call by other means.
    send({ method: "notifications/progress", params }).catch(() => {});
  }, MCP_LIMITS.progressSeconds * 1000);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
