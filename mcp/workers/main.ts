import { writeAll } from "../../core/report/write_all.ts";
import { readLines } from "../lines.ts";
import { onStopSignal } from "../signals.ts";
import { callTool } from "../tools/call.ts";

const decoder = new TextDecoder();

/** The other end of `WorkerProcess`: a result goes out as a JSON object, and an error as a JSON string. */
export async function answerCalls(root: string, isLive: boolean): Promise<void> {
  // A terminal or a service manager signals the whole group, and the server must be able to drain.
  onStopSignal(() => {});
  console.log = console.info = console.debug = console.error;
  writeLine("ready");
  for await (const line of readLines(Deno.stdin.readable)) {
    const space = line.indexOf(0x20);
    const name = decoder.decode(line.subarray(0, space));
    // Not awaited, so that the end of the input is seen during a call: a worker must not outlive a killed server.
    callTool(name, decoder.decode(line.subarray(space + 1)), root, isLive)
      .then(({ text, isError }) => writeLine(isError ? JSON.stringify(text) : text));
  }
}

function writeLine(line: string): void {
  writeAll(Deno.stdout, `${line}\n`);
}
