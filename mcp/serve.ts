import { InputError } from "../core/base/error.ts";
import { readSettings, STOP_SIGNALS } from "./settings.ts";
import { WorkerPool } from "./workers/pool.ts";

/** Serves until stdin closes or a signal asks to stop, and the calls in flight are answered. */
export async function serve(forceHttp: boolean, isLive: boolean): Promise<void> {
  const env = readSettings(forceHttp);
  const isHttp = env.EVALSMITH_TRANSPORT === "http";
  if (isHttp && isLive) {
    throw new InputError("--live lets a client run the suite's commands, so it is for stdio only. Drop it, or HTTP.");
  }
  // The first worker starts now, beside the loading of the protocol code.
  const pool = new WorkerPool(env.EVALSMITH_ROOT, env.EVALSMITH_CALL_TIMEOUT, isLive);
  const { default: pino } = await import("pino");
  const log = pino({ name: "evalsmith", level: env.LOG_LEVEL, base: { pid: Deno.pid } }, pino.destination(2));
  const stopping = new AbortController();
  for (const signal of STOP_SIGNALS) {
    // A second signal does not wait for the calls.
    Deno.addSignalListener(signal, () => stopping.signal.aborted ? pool.stop() : stopping.abort());
  }
  const service = { pool, log, stopping: stopping.signal };
  try {
    if (isHttp) await (await import("./transports/http.ts")).serveHttp(service, env);
    else await (await import("./transports/stdio.ts")).serveStdio(service);
  } finally {
    pool.stop();
  }
  log.info("stopped");
}
