import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { PromptCase, RegressionResult, Side } from "../../../sections/prompts/result.ts";
import { PROMPT_STATUSES } from "../../../sections/prompts/statuses.ts";
import { Card } from "../parts/basics.tsx";
import { CaseList } from "../parts/case_list.tsx";
import { storedHint } from "../parts/words.ts";
import { Outputs, VoteBadge } from "./outputs.tsx";

export function Prompts({ regression }: { regression: RegressionResult }): VNode {
  const { cases } = regression;
  // A suspect is shown with the fresh samples that decided it.
  const perCase = useMemo(() => regression.perCase.map((one) => ({ ...one, ...one.confirmation })), [regression]);
  return (
    <Card title="Golden cases" hint={storedHint(perCase.length, cases) ?? "worst first"}>
      <CaseList
        view="prompts"
        label="Golden cases"
        cases={perCase}
        statuses={Object.values(PROMPT_STATUSES)}
        statusOf={({ status }) => PROMPT_STATUSES[status]}
        pathOf={({ id }) => [id]}
        nameOf={({ id }) => id}
        textsOf={textsOf}
        gistOf={(
          { id, input, candidate, judge },
        ) => [candidate.failures[0] ?? candidate.undecided?.[0] ?? input, judge && <VoteBadge key={id} {...judge} />]}
      >
        {(item: PromptCase) => <Outputs item={item} />}
      </CaseList>
    </Card>
  );
}

function textsOf({ input, baseline, candidate, judge }: PromptCase): (string | undefined)[] {
  const ofSide = (side: Side): (string | undefined)[] =>
    [side, ...side.samples ?? []].flatMap((
      { output, failures, undecided = [] },
    ) => [output, ...failures, ...undecided]);
  return [input, ...ofSide(baseline), ...ofSide(candidate), judge && `judge: ${judge.vote} ${judge.reason}`];
}
