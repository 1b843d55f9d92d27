import { IdList } from "../scan/ids.ts";
import { perform, type Task } from "./pieces.ts";

/** Import this module only dynamically, so that the bundler gives it its own file for the worker to load. */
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
