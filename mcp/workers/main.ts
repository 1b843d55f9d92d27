import { writeAll } from "../../core/report/write_all.ts";
import { readLines } from "../lines.ts";
import { STOP_SIGNALS } from "../settings.ts";
import { callTool } from "../tools/table.ts";

/** The other end of `WorkerProcess`: a result goes out as a JSON object, and an error as a JSON string. */
export async function answerCalls(root: string, isLive: boolean): Promise<void> {
  // A terminal or a service manager signals the whole group, and the server must be able to drain.
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => {});
  console.log = console.info = console.debug = console.error;
  writeAll(Deno.stdout, "ready\n");
  for await (const line of readLines(Deno.stdin.readable)) {
    const space = line.indexOf(" ");
    // Not awaited, so that the end of the input is seen during a call: a worker must not outlive a killed server.
    callTool(line.toString("utf8", 0, space), line.toString("utf8", space + 1), root, isLive)
      .then(({ text, isError }) => writeAll(Deno.stdout, `${isError ? JSON.stringify(text) : text}\n`));
  }
}
