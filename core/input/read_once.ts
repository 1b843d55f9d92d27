import type { PastRead, RunContext } from "./context.ts";
import type { Source } from "./source.ts";

/** Every source that a read depends on, and every setting. */
type Dependency = Source | string | number | undefined;

/** Reads, unless this run of the suite already has. Each caller is still told of the files, and gets the same fault. */
export async function readOnce<Result>(
  context: RunContext,
  dependencies: readonly Dependency[],
  read: (context: RunContext) => Promise<Result>,
): Promise<Result> {
  const key = dependencies.flatMap((item) => typeof item === "object" ? Object.entries(item).flat() : [item]);
  let past = context.pastReads?.find((other) => isSame(other.key, key));
  if (!past) {
    const files: PastRead["files"] = [];
    past = { key, files, result: read({ ...context, onRead: (...file) => files.push(file) }) };
    context.pastReads?.push(past);
  }
  try {
    return await past.result as Result;
  } finally {
    for (const file of past.files) context.onRead?.(...file);
  }
}

function isSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
