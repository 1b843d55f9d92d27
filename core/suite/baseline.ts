import { InputError } from "../base/error.ts";
import { readData } from "../input/data.ts";
import { compareWithBaseline, NOTHING_COMPARED } from "../scores/baseline/compare.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { tablesFor } from "../scores/gates/apply.ts";
import { gateName } from "../scores/gates/settings.ts";
import type { ScoreTable } from "../scores/table.ts";
import { tablesOf } from "../sections/table.ts";
import { storedResult } from "./stored.ts";
import type { Suite } from "./suite.ts";

/** Reads a suite's baseline, and gives the function that compares new results with it. */
export async function loadBaseline(
  { baseline, failOnDrop }: Suite,
): Promise<(now: ScoreTable[]) => BaselineResult | undefined> {
  const gated = failOnDrop.map(gateName).join(", ");
  if (baseline === undefined) {
    throw new InputError(
      `the drop gate on ${gated} needs a stored result. Give --baseline RESULT.json (over MCP, baseline), or --baseline none for a first run.`,
    );
  }
  if (baseline === "none") {
    const notCompared = [`${gated}, because there is no baseline yet.`];
    return (now) => {
      // A mistaken tag should show on the first run, not the second.
      for (const gate of failOnDrop) tablesFor(gate, now);
      return gated ? { ...NOTHING_COMPARED, notCompared } : undefined;
    };
  }
  const stored = tablesOf(storedResult(await readData(baseline)));
  return (now) => compareWithBaseline(stored, now, failOnDrop, baseline.name);
}
