import { InputError } from "../../base/error.ts";
import { type OnProgress, readUtf8 } from "../../input/bytes.ts";
import type { FileSource } from "../../input/source.ts";
import type { OnWorkbook, WorkbookNotes } from "../../input/table_file.ts";
import { sharedIntegers } from "./ids.ts";

// Import this module dynamically only: the bundler then gives it a file of its own, which the worker is started from.
const WORKER_NAME = "unpacker";

/** Together more than a window holds, so that the worker need not rest while one is scanned. */
const SLOTS = 28;
const SLOT_BYTES = 256 * 1024;

interface Job {
  source: FileSource;
  /** The worker fills these in turn. Chunks sent as messages would pile up as garbage. */
  slots: Uint8Array[];
  /** How many fillings the reader is done with. */
  released: Int32Array;
}

/** The bytes in the next slot, or other news. `problems` ends the reading, and is empty at the end of the file. */
interface Report {
  length?: number;
  progress?: Parameters<OnProgress>[0];
  workbook?: WorkbookNotes;
  problems?: readonly string[];
}

/** As `readUtf8`, with the unpacking on another thread and a little ahead of the reader. */
export async function* readUtf8Ahead(
  source: FileSource,
  onProgress?: OnProgress,
  onWorkbook?: OnWorkbook,
): AsyncGenerator<Uint8Array, void> {
  const slots = Array.from({ length: SLOTS }, () => new Uint8Array(new SharedArrayBuffer(SLOT_BYTES)));
  const released = sharedIntegers(1);
  const worker = new Worker(import.meta.url, { type: "module", name: WORKER_NAME });
  const reports = new ReadableStream<Report>({
    start(controller): void {
      worker.onmessage = ({ data }) => controller.enqueue(data);
      worker.onerror = (event) => {
        event.preventDefault();
        controller.error(new Error(`${source.name} could not be unpacked: ${event.message}`));
      };
    },
  });
  worker.postMessage({ source, slots, released } satisfies Job);
  try {
    for await (const { length, progress, workbook, problems } of reports.values({ preventCancel: true })) {
      if (problems?.length) throw new InputError(problems);
      if (problems) return;
      if (progress) onProgress?.(progress);
      if (workbook) onWorkbook?.(workbook);
      if (!length) continue;
      yield slots[released[0] % SLOTS].subarray(0, length);
      Atomics.add(released, 0, 1);
      Atomics.notify(released, 0);
    }
  } finally {
    worker.terminate();
  }
}

async function fillSlots({ source, slots, released }: Job): Promise<void> {
  const report = (news: Report): void => self.postMessage(news);
  let filled = 0;
  try {
    for await (
      const chunk of readUtf8(source, (progress) => report({ progress }), (workbook) => report({ workbook }))
    ) {
      for (let at = 0; at < chunk.length; at += SLOT_BYTES) {
        while (Atomics.wait(released, 0, filled - SLOTS) === "ok");
        const part = chunk.subarray(at, at + SLOT_BYTES);
        slots[filled++ % SLOTS].set(part);
        report({ length: part.length });
      }
    }
    report({ problems: [] });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report({ problems: error.problems });
  }
}

if ("WorkerGlobalScope" in globalThis && self.name === WORKER_NAME) {
  self.onmessage = ({ data }: MessageEvent<Job>): Promise<void> => fillSlots(data);
}
