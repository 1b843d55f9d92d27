import { IdList } from "./ids.ts";
import { type PiecesJob, placePieces } from "./pieces.ts";
import { Window } from "./window.ts";

/** Import this module dynamically only: the bundler then gives it a file of its own, which this is the address of. */
export const WORKER_URL: string = import.meta.url;
export const WORKER_NAME = "run reader";

if ("WorkerGlobalScope" in globalThis && self.name === WORKER_NAME) {
  self.onmessage = ({ data: job }: MessageEvent<PiecesJob>): void => {
    const qrels = { ...job.qrels, queries: IdList.revive(job.qrels.queries), keys: IdList.revive(job.qrels.keys) };
    self.postMessage(placePieces({ ...job, qrels }, new Window(job.source)));
  };
}
