import type { VNode } from "preact";
import type { ProfileSummary } from "../../../sections/sweep/summary.ts";
import { count } from "../../../base/text.ts";
import { Card, Disclosure, Note } from "../parts/basics.tsx";
import { Pairs } from "../parts/pairs.tsx";
import { Categories, Dimensions } from "./breakdowns.tsx";
import { CostPlot } from "./cost_plot.tsx";
import { Leaderboard } from "./leaderboard.tsx";
import { PASS_RATE, SCORE } from "./measures.ts";

export function Profile({ profile }: { profile: ProfileSummary }): VNode {
  const { verdict, warnings, models, metric } = profile;
  const measure = [SCORE, PASS_RATE].find((measure) => measure.metric === metric);
  return (
    <>
      {verdict && <Note tone={verdict.winner === null ? "warning" : "good"}>{verdict.summary}</Note>}
      <Card title="Leaderboard" hint={`${count(profile.questions, "question")}; tokens and cost are per question`}>
        <Leaderboard profile={profile} measure={measure} />
        {warnings.length > 0 && <ul class="warnings">{warnings.map((text) => <li key={text}>{text}</li>)}</ul>}
        {verdict && verdict.pairs.length > 0 && (
          <Disclosure summary="The test of each pair">{() => <Pairs pairs={verdict.pairs} />}</Disclosure>
        )}
      </Card>
      {measure && (
        <div class="tiles wide">
          <CostPlot models={models} measure={measure} />
          <Categories models={models} measure={measure} />
        </div>
      )}
      {measure === SCORE && <Dimensions profile={profile} />}
    </>
  );
}
