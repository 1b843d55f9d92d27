import { readData } from "../input/data.ts";
import { InputError } from "../base/error.ts";
import { pathsRead } from "../input/source.ts";
import type { Sections } from "./result.ts";
import { storedResult } from "./stored.ts";
import type { Suite } from "./suite.ts";
import { compareWithBaseline, NOTHING_COMPARED } from "../scores/baseline/compare.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";

/** Reads a suite's baseline, and gives the function that compares new results with it. */
export async function loadBaseline(
  { baseline, failOnDrop }: Suite,
): Promise<(now: Sections) => BaselineResult | undefined> {
  const gated = failOnDrop.map(({ metric }) => metric).join(", ");
  if (baseline === undefined) {
    throw new InputError(
      `the drop gate on ${gated} needs a stored result. Give --baseline RESULT.json (over MCP, baseline), or --baseline none for a first run.`,
    );
  }
  if (baseline === "none") {
    const notCompared = [`${gated}, because there is no baseline yet.`];
    return () => gated ? { ...NOTHING_COMPARED, notCompared } : undefined;
  }
  const stored = storedResult(await readData(baseline));
  // A result may replace the one it was compared with.
  if (baseline.kind === "file") pathsRead.delete(baseline.path);
  return (now) => compareWithBaseline(stored, now, failOnDrop, baseline.name);
}
