import type { VNode } from "preact";
import type { PromptCase, RegressionResult } from "../../../sections/prompts/result.ts";
import { totalOf } from "../../../base/omitted.ts";
import { PROMPT_STATUSES } from "../../../sections/prompts/statuses.ts";
import { percent, pText, signed, someOf } from "../../../base/text.ts";
import { Card, Figures, Note } from "../parts/basics.tsx";
import { CaseList } from "../parts/case_list.tsx";
import { Outputs, VoteBadge } from "./outputs.tsx";

export function Prompts({ regression }: { regression: RegressionResult }): VNode {
  const { perCase, cases, judge, judgeError, overall } = regression;
  const unchecked = totalOf(regression, "notInGolden");
  return (
    <>
      <Note tone={regression.verdict === "pass" ? "good" : "bad"}>{regression.summary}</Note>
      {judgeError && <Note tone="warning">{judgeError}</Note>}
      <Figures
        figures={[
          ["Baseline passes", percent(regression.baselinePassRate)],
          ["Candidate passes", percent(regression.candidatePassRate)],
          overall && ["Paired change", signed(overall.change), `p (drop) ${pText(overall.pValue)}`],
          ["Regressions", totalOf(regression, "regressions")],
          ["Improvements", totalOf(regression, "improvements")],
          judge && [
            `Votes of ${judge.model}`,
            `candidate ${judge.candidate}, baseline ${judge.baseline}`,
            `${judge.tie} tied, ${judge.unjudged} unjudged`,
          ],
        ]}
      />
      {unchecked > 0 && <Note>Outputs that no golden case checks: {someOf(regression.notInGolden, unchecked)}</Note>}
      <Card
        title="Golden cases"
        hint={cases > perCase.length ? `${perCase.length} of ${cases} were stored` : "worst first"}
      >
        <CaseList
          label="Golden cases"
          cases={perCase}
          statuses={Object.values(PROMPT_STATUSES)}
          statusOf={({ status }) => PROMPT_STATUSES[status]}
          textsOf={(
            { id, input, baseline, candidate },
          ) => [id, input, baseline.output, candidate.output, ...candidate.failures]}
          headOf={(
            { id, input, candidate, judge },
          ) => [id, candidate.failures[0] ?? input, judge && <VoteBadge key={id} {...judge} />]}
        >
          {(item: PromptCase) => <Outputs item={item} />}
        </CaseList>
      </Card>
    </>
  );
}
