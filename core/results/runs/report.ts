import { type Block, leadOf, note } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, dollars } from "../../base/text.ts";
import { reportOf } from "../../scores/report.ts";
import { type CaseOutcome, isCase, type ReportPart } from "../../scores/section.ts";
import { cut, type Room } from "../cut.ts";
import { comparisonBlocks, wordingBlocks } from "./baseline/describe.ts";
import { profileBlocks } from "./describe.ts";
import { rowOutcomes } from "./failures.ts";
import type { RowSummary } from "./row_summary.ts";
import { type Summary, sweepVerdict } from "./summary.ts";

export interface StoredSweep extends Report {
  data: Summary;
  /** In plan order. */
  summaries: RowSummary[];
  /** It is one file with tasks of its own left to do, and not just a shard without the others. */
  isResumable?: boolean;
}

/**
 * Every format but the page, which also needs whole rows. JUnit has a case for each question and model in `rows`. With
 * a `room`, the lists are cut to it, and the verdict is still that of the whole.
 */
export function sweepReport(whole: Summary, rows: readonly RowSummary[] = [], room?: Room): Report {
  const summary = room ? cut(whole, room) : whole;
  const { profiles, gates, baseline } = summary;
  const parts = profiles.map((profile, index): ReportPart => {
    const { name } = profile;
    let all: CaseOutcome[] | undefined;
    const outcomes = (): CaseOutcome[] =>
      all ??= rowOutcomes(whole.profiles[index].failures, rows.filter((row) => row.profile === name), true);
    const isDecided = ({ state }: CaseOutcome): number => Number(state !== "undecided");
    return {
      key: name,
      title: `Profile ${name}: ${count(profile.questions, "case")}`,
      testSuite: `questions.${name}`,
      describe: () => profileBlocks(profile, summary),
      decision: () => profile.verdict ? leadOf(profileBlocks(profile, summary)) : [],
      variants: () => profile.models.map(({ model }) => model),
      outcomes: () =>
        room ? outcomes().toSorted((a, b) => isDecided(a) - isDecided(b)).slice(0, room.items) : outcomes(),
      caseOf: (id, variant) => outcomes().find((one) => isCase(one, id, variant)),
    };
  });
  return reportOf({
    name: "sweep",
    data: summary,
    verdict: sweepVerdict(whole),
    overview: [overview(summary)],
    parts,
    gates,
    baseline,
    describeBaseline: () => comparisonBlocks(baseline!),
    causes: baseline && wordingBlocks(baseline),
  });
}

export function cutSweep({ data, summaries }: StoredSweep, room: Room): Report {
  return sweepReport(data, summaries, room);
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
