const CHECK_EVERY = 100;
const SLACK_BYTES = 32 * 1024 * 1024;

let calls = 0;
let liveBytes = SLACK_BYTES;
let collect: (() => void) | undefined;

/**
 * Call it once for each question, task or row. Left alone, V8 lets garbage reach four times the live heap, which would more than
 * double a long sweep's memory. The flags that tell it otherwise work only when the runtime starts.
 */
export async function limitGarbage(): Promise<void> {
  if (++calls % CHECK_EVERY !== 0) return;
  if (Deno.memoryUsage().heapUsed < liveBytes + Math.max(SLACK_BYTES, liveBytes / 2)) return;
  if (!collect) {
    (await import("node:v8")).setFlagsFromString("--expose-gc");
    collect = (await import("node:vm")).runInNewContext("gc");
  }
  collect!();
  liveBytes = Deno.memoryUsage().heapUsed;
}
