import { type Block, leadOf, note } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, dollars } from "../../base/text.ts";
import { reportOf } from "../../scores/report.ts";
import { type CaseOutcome, isCase, type ReportPart } from "../../scores/section.ts";
import { cut, type Room } from "../cut.ts";
import { comparisonBlocks, wordingBlocks } from "./baseline/describe.ts";
import { profileBlocks } from "./describe.ts";
import { rowOutcomes } from "./describe_causes.ts";
import type { Failure } from "./failures.ts";
import { isFinished, type TaskId, taskKey } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";
import { QUESTION } from "./scores.ts";
import { type Summary, sweepVerdict } from "./summary.ts";

export interface StoredSweep extends Report {
  data: Summary;
  /** In plan order. */
  summaries: RowSummary[];
  /** It is one file with tasks of its own left to do, and not just a shard without the others. */
  isResumable?: boolean;
}

/** Every format but the page, which also needs whole rows. JUnit has a case for each question and model in `rows`. */
export function sweepReport(
  summary: Summary,
  rows: readonly RowSummary[] = [],
  verdict = sweepVerdict(summary),
): Report {
  const { profiles, gates, baseline } = summary;
  const parts = profiles.map((profile): ReportPart => ({
    key: profile.name,
    title: `Profile ${profile.name}: ${count(profile.questions, ...QUESTION)}`,
    testSuite: `questions.${profile.name}`,
    describe: () => profileBlocks(profile, summary),
    decision: () => profile.verdict ? leadOf(profileBlocks(profile, summary)) : [],
    variants: () => profile.models.map(({ model }) => model),
    outcomes: () => rowOutcomes(profile.failures, rows.filter((row) => row.profile === profile.name), true),
    caseOf(id, variant): CaseOutcome | undefined {
      const isIt = ({ qid, model }: Failure | RowSummary): boolean => isCase({ id: qid, variant: model }, id, variant);
      const own = rows.filter((row) => row.profile === profile.name && isIt(row));
      return rowOutcomes(profile.failures.filter(isIt), own, true)[0];
    },
  }));
  return reportOf({
    name: "sweep",
    data: summary,
    verdict,
    overview: [overview(summary)],
    parts,
    gates,
    baseline,
    describeBaseline: () => comparisonBlocks(baseline!),
    causes: baseline && wordingBlocks(baseline),
  });
}

/** A sweep's report with its lists cut to `room`. */
export function cutSweep({ data: whole, summaries, verdict }: StoredSweep, room: Room): Report {
  const summary = cut(whole, room);
  const keyOf = (one: Omit<TaskId, "repeat">): string => taskKey({ ...one, repeat: 1 });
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

export function spendText({ total_usd, known_usd }: Summary["spend"]): string {
  return total_usd === null && known_usd > 0 ? `at least ${dollars(known_usd)}` : dollars(total_usd);
}

function overview({ tasks, judge, repeats, spend }: Summary): Block {
  return note(
    `${tasks.finished} of ${count(tasks.planned, "task")} finished, ${count(repeats, "repeat")}; ` +
      `${judge === null ? "no judge" : `judged by ${judge}`}; spend ${spendText(spend)}.`,
  );
}
