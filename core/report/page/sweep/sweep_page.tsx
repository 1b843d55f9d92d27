import type { VNode } from "preact";
import { count, dollars, percent } from "../../../base/text.ts";
import { hasFailure } from "../../../base/verdict.ts";
import { comparisonBlocks } from "../../../results/runs/baseline/describe.ts";
import { profileBlocks } from "../../../results/runs/describe.ts";
import { spendText } from "../../../results/runs/report.ts";
import type { Row } from "../../../results/runs/row.ts";
import { type ProfileSummary, type Summary, sweepVerdict } from "../../../results/runs/summary.ts";
import { BASELINE_TITLE, hasFault } from "../../../scores/baseline/describe.ts";
import { Figures, Name } from "../parts/basics.tsx";
import { Blocks } from "../parts/blocks.tsx";
import { Frame } from "../parts/frame.tsx";
import { BASELINE, Gates } from "../parts/gate_card.tsx";
import { shortened, wholeNumber } from "../parts/words.ts";
import { reviewSection } from "../review/review.tsx";
import { Answers } from "./answers.tsx";
import { CostPlot } from "./cost_plot.tsx";
import { decisionOf } from "./decision.ts";
import { measureOf } from "./measures.ts";
import { ANSWERS, sweepPlaces } from "./places.ts";

const PARTIAL = { label: "PARTIAL", tone: "warning" } as const;

export function SweepPage({ summary, rows }: { summary: Summary; rows: readonly Row[] }): VNode {
  const { profiles, tasks, spend, judge, repeats, shard, passed, baseline } = summary;
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const verdict = sweepVerdict(summary);
  return (
    <Frame
      name={`Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`}
      verdict={verdict}
      placeOf={sweepPlaces(summary)}
      stamp={shard && passed ? PARTIAL : undefined}
      headline={<Decisions summary={summary} />}
      sections={[
        baseline &&
        {
          title: BASELINE_TITLE,
          place: BASELINE,
          body: <Blocks blocks={comparisonBlocks(baseline)} />,
          failing: hasFault(baseline),
        },
        ...profiles.map((profile) => ({
          title: `Profile: ${profile.name}`,
          place: { view: "profile", item: [profile.name] },
          body: <Profile profile={profile} summary={summary} />,
          failing: hasFailure(verdict, profile.name),
        })),
        { title: "Answers", place: { view: ANSWERS }, body: <Answers rows={rows} profiles={profiles} /> },
        reviewSection(rows),
      ]}
    >
      <Gates gates={summary.gates} dropGates={baseline?.gates} />
      <Figures
        figures={[
          ["Tasks finished", wholeNumber(tasks.finished), `of ${wholeNumber(tasks.planned)}`],
          shard !== null && ["Shard", `${shard.index} of ${shard.count}`],
          repeats > 1 && ["Repeats", repeats],
          ["Judge", shortened(judge ?? "none")],
          ["Spend", spendText(spend), judgeShare(rows, spend)],
        ]}
      />
    </Frame>
  );
}

function Decisions({ summary }: { summary: Summary }): VNode {
  const decided = (profile: ProfileSummary): VNode => {
    const { choice, certainty } = decisionOf(profile, summary);
    return (
      <li key={profile.name}>
        <p class="choice">
          {summary.profiles.length > 1 && (
            <span class="muted">
              <Name>{`${profile.name}: `}</Name>
            </span>
          )}
          {choice}
        </p>
        <p>{certainty}</p>
      </li>
    );
  };
  return <ul class="decisions">{summary.profiles.map(decided)}</ul>;
}

function judgeShare(rows: readonly Row[], { total_usd: total }: Summary["spend"]): string | undefined {
  const judged = rows.reduce((sum, row) => sum + (row.judge_cost_usd ?? 0), 0);
  if (judged === 0) return undefined;
  if (!total) return `of which the judge at least ${dollars(judged)}`;
  return `of which the judge ${dollars(judged)} (${percent(Number((judged / total).toFixed(2)))})`;
}

function Profile({ profile, summary }: { profile: ProfileSummary; summary: Summary }): VNode {
  const measure = measureOf(profile);
  const blocks = profileBlocks(profile, summary);
  // The plot follows the leaderboard, which is the first table.
  const leaderboard = blocks.filter(({ kind }) => kind === "table").slice(0, 1);
  return (
    <>
      <Blocks section={profile.name} blocks={leaderboard} />
      {measure && <CostPlot models={profile.models} measure={measure} />}
      <Blocks section={profile.name} blocks={blocks.filter((block) => !leaderboard.includes(block))} />
    </>
  );
}
