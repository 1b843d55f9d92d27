const STOP_SIGNALS: readonly Deno.Signal[] = ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"];

/** Replaces the default of ending at once. */
export function onStopSignal(listener: () => void): void {
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, listener);
}
