import type { VNode } from "preact";
import type { PromptCase, RegressionResult } from "../../../prompts/result.ts";
import { totalOf } from "../../omitted.ts";
import { percent, pText, signed, someOf } from "../../text.ts";
import { Card, Facts, Note } from "../parts/basics.tsx";
import { CaseList, type CaseStatus } from "../parts/case_list.tsx";
import { Outputs, VoteBadge } from "./outputs.tsx";

const STATUSES: Record<PromptCase["status"], CaseStatus> = {
  regression: { label: "regression", tone: "bad" },
  missing: { label: "missing from the candidate", tone: "bad" },
  newFailure: { label: "fails with no baseline", tone: "bad" },
  failing: { label: "fails on both sides", tone: "warning" },
  flaky: { label: "flaky", tone: "warning" },
  improvement: { label: "improvement", tone: "good" },
  pass: { label: "pass", tone: "good" },
};

export function Prompts({ regression }: { regression: RegressionResult }): VNode {
  const { perCase, cases, judge, judgeError, overall } = regression;
  const unchecked = totalOf(regression, "notInGolden");
  return (
    <>
      <Note tone={regression.verdict === "pass" ? "good" : "bad"}>{regression.summary}</Note>
      {judgeError && <Note tone="warning">{judgeError}</Note>}
      <Facts
        facts={[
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
          statuses={Object.values(STATUSES)}
          statusOf={({ status }) => STATUSES[status]}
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
