import { IdList } from "./ids.ts";
import { perform, type Task } from "./pieces.ts";

/** Import this module dynamically only: the bundler then gives it a file of its own, which this is the address of. */
export const WORKER_URL: string = import.meta.url;
export const WORKER_NAME = "run reader";

if ("WorkerGlobalScope" in globalThis && self.name === WORKER_NAME) {
  self.onmessage = ({ data: task }: MessageEvent<Task>): void => {
    const { qrels } = task;
    qrels.queries = IdList.revive(qrels.queries);
    qrels.keys = IdList.revive(qrels.keys);
    self.postMessage(perform(task));
  };
}
