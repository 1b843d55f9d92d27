import type { VNode } from "preact";
import type { PromptCase, RegressionResult } from "../../../sections/prompts/result.ts";
import { PROMPT_STATUSES } from "../../../sections/prompts/statuses.ts";
import { Card } from "../parts/basics.tsx";
import { CaseList } from "../parts/case_list.tsx";
import { Outputs, VoteBadge } from "./outputs.tsx";

export function Prompts({ regression }: { regression: RegressionResult }): VNode {
  const { perCase, cases } = regression;
  return (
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
  );
}
