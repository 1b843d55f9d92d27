import { cutLists, inOrder, type Room } from "../../base/cut.ts";
import type { Report } from "../../base/report.ts";
import { cutBaseline } from "../../scores/baseline/cut.ts";
import { cutProfile } from "./cut.ts";
import { sweepReport } from "./report.ts";
import { isFinished } from "./row.ts";
import type { StoredSweep } from "./stored.ts";
import type { Summary } from "./summary.ts";

/** A sweep's report with its lists cut to `room`. No count, mean or verdict changes. */
export function cutSweep({ data: whole, summaries, verdict }: StoredSweep, room: Room): Report {
  const summary: Summary = {
    ...cutLists(whole, room.items, { slices: ({ value }) => value }),
    profiles: whole.profiles.map((profile) => cutProfile(profile, room)),
    baseline: whole.baseline && cutLists(cutBaseline(whole.baseline, room), room.items, { tools: inOrder }),
  };
  const keysOf = ({ profiles }: Summary): Set<string> =>
    new Set(profiles.flatMap(({ name, failures }) => failures.map((one) => keyOf({ ...one, profile: name }))));
  const failing = keysOf(whole);
  const listed = keysOf(summary);
  // A failure that was cut must not come back as a JUnit case that passed.
  const others = summaries.filter((row) => !failing.has(keyOf(row)))
    .sort((a, b) => Number(isFinished(a)) - Number(isFinished(b)));
  for (const key of [...new Set(others.map(keyOf))].slice(0, room.items)) listed.add(key);
  return sweepReport(summary, summaries.filter((row) => listed.has(keyOf(row))), verdict);
}

function keyOf({ profile, qid, model }: Record<"profile" | "qid" | "model", string>): string {
  return JSON.stringify([profile, qid, model]);
}
