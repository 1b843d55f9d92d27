import { InputError } from "../core/base/error.ts";
import { commonSettings, fromEnvironment, httpSettings } from "./settings.ts";
import { onStopSignal } from "./signals.ts";
import { WorkerPool } from "./workers/pool.ts";

/** Serves until stdin closes or a signal asks to stop, and the calls in flight are answered. */
export async function serve(forceHttp: boolean, isLive: boolean): Promise<void> {
  const env = fromEnvironment(commonSettings);
  const root = env.EVALSMITH_ROOT;
  const http = forceHttp || env.EVALSMITH_TRANSPORT === "http" ? httpSettings() : undefined;
  if (http && isLive) {
    throw new InputError("--live lets a client run the suite's commands, so it is for stdio only. Drop it, or HTTP.");
  }
  // The first worker starts now, beside the loading of the protocol code.
  const pool = new WorkerPool(root, env.EVALSMITH_CALL_TIMEOUT, isLive);
  const { default: pino } = await import("pino");
  const log = pino({ name: "evalsmith", level: env.LOG_LEVEL, base: { pid: Deno.pid } }, pino.destination(2));

  const stopping = new AbortController();
  onStopSignal(() => {
    // A second signal does not wait for the calls.
    if (stopping.signal.aborted) pool.stop();
    stopping.abort();
  });
  const service = { root, pool, log, stopping: stopping.signal };
  try {
    if (http) await (await import("./transports/http.ts")).serveHttp(service, http);
    else await (await import("./transports/stdio.ts")).serveStdio(service);
  } finally {
    pool.stop();
  }
  log.info("stopped");
}
