import type { VNode } from "preact";
import { count } from "../../../base/text.ts";
import { hasFailure } from "../../../base/verdict.ts";
import { profileBlocks } from "../../../sections/sweep/describe.ts";
import { spendText } from "../../../sections/sweep/report.ts";
import type { Row } from "../../../sections/sweep/row.ts";
import { type ProfileSummary, type Summary, sweepVerdict } from "../../../sections/sweep/summary.ts";
import { type Figure, Figures } from "../parts/basics.tsx";
import { Blocks } from "../parts/blocks.tsx";
import { Frame } from "../parts/frame.tsx";
import { Gates } from "../parts/gate_card.tsx";
import { Answers } from "./answers.tsx";
import { CostPlot } from "./cost_plot.tsx";
import { PASS_RATE, SCORE, wholeNumber } from "./measures.ts";

const PARTIAL = { label: "PARTIAL", tone: "warning" } as const;

export function SweepPage({ summary, rows }: { summary: Summary; rows: readonly Row[] }): VNode {
  const { profiles, tasks, spend, judge, repeats, shard, passed } = summary;
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const verdict = sweepVerdict(summary);
  return (
    <Frame
      name={`Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`}
      verdict={verdict}
      stamp={shard && passed ? PARTIAL : undefined}
      sections={[
        ...profiles.map((profile) => ({
          title: `Profile: ${profile.name}`,
          body: <Profile profile={profile} summary={summary} />,
          failing: hasFailure(verdict, profile.name),
        })),
        { title: "Answers", body: <Answers rows={rows} profiles={profiles} /> },
      ]}
    >
      <Gates gates={summary.gates.toSorted((a, b) => Number(a.passed) - Number(b.passed))} />
      <Figures
        figures={[
          ...profiles.map(headlineOf),
          ["Tasks finished", wholeNumber(tasks.finished), `of ${wholeNumber(tasks.planned)}`],
          shard !== null && ["Shard", `${shard.index} of ${shard.count}`],
          repeats > 1 && ["Repeats", repeats],
          ["Judge", judge ?? "none"],
          ["Spend", spendText(spend)],
        ]}
      />
    </Frame>
  );
}

function Profile({ profile, summary }: { profile: ProfileSummary; summary: Summary }): VNode {
  const measure = [SCORE, PASS_RATE].find(({ metric }) => metric === profile.metric);
  return (
    <>
      <Blocks blocks={profileBlocks(profile, summary)} />
      {measure && <CostPlot models={profile.models} measure={measure} />}
    </>
  );
}

/** It names a model only when the profile's verdict does: the highest mean alone may lose where both are scored. */
function headlineOf({ name, verdict }: ProfileSummary): Figure | undefined {
  return verdict ? [`Winner on ${name}`, verdict.winner ?? "none shown"] : undefined;
}
