import { InputError } from "../../base/error.ts";
import { type OnProgress, readUtf8 } from "../../input/bytes.ts";
import type { Source } from "../../input/source.ts";
import type { OnWorkbook, WorkbookNotes } from "../../input/tables/table_file.ts";
import { sharedIntegers } from "../scan/ids.ts";

// Import this module dynamically only: the bundler then gives it a file of its own, which the worker is started from.
const WORKER_NAME = "unpacker";

/** Together larger than a window, so that the worker stays busy while one is scanned. */
const SLOTS = 12;
const SLOT_BYTES = 512 * 1024;

interface Job {
  source: Source;
  /** The worker fills these in turn. Chunks sent as messages would pile up as garbage. */
  slots: Uint8Array[];
  /** How many slots the reader has finished with. */
  released: Int32Array;
}

/** Sent for each filled slot. The last one carries any error. */
interface Report {
  length: number;
  progress?: Parameters<OnProgress>[0];
  workbook?: WorkbookNotes;
  isLast?: boolean;
  problems?: readonly string[];
}

/** As `readUtf8`, with the unpacking on another thread and a little ahead of the reader. */
export async function* readUtf8Ahead(
  source: Source,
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
    for await (const { length, progress, workbook, isLast, problems } of reports.values({ preventCancel: true })) {
      if (progress) onProgress?.(progress);
      if (workbook) onWorkbook?.(workbook);
      if (length > 0) yield slots[released[0] % SLOTS].subarray(0, length);
      if (problems) throw new InputError(problems);
      if (isLast) return;
      Atomics.add(released, 0, 1);
      Atomics.notify(released, 0);
    }
  } finally {
    worker.terminate();
  }
}

async function fillSlots({ source, slots, released }: Job): Promise<void> {
  const report: Report = { length: 0 };
  let filled = 0;
  const chunks = readUtf8(source, (progress) => report.progress = progress, (notes) => report.workbook = notes);
  try {
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        while (Atomics.wait(released, 0, filled - SLOTS) === "ok");
        const part = chunk.subarray(0, SLOT_BYTES - report.length);
        slots[filled % SLOTS].set(part, report.length);
        report.length += part.length;
        chunk = chunk.subarray(part.length);
        if (report.length < SLOT_BYTES) continue;
        self.postMessage(report);
        report.length = 0;
        report.workbook = undefined;
        filled++;
      }
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report.problems = error.problems;
  }
  self.postMessage({ ...report, isLast: true });
}

if ("WorkerGlobalScope" in globalThis && self.name === WORKER_NAME) {
  self.onmessage = ({ data }: MessageEvent<Job>): Promise<void> => fillSlots(data);
}
