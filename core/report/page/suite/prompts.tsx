import type { ComponentChildren, VNode } from "preact";
import type { PromptCase, RegressionResult, Side } from "../../../results/prompts/result.ts";
import { isUndecided, trialsOf } from "../../../results/prompts/side.ts";
import { PROMPT_STATUSES } from "../../../results/prompts/statuses.ts";
import { Card } from "../parts/basics.tsx";
import { CaseList } from "../parts/case_list.tsx";
import { storedHint } from "../parts/words.ts";
import { Outputs, VoteBadge } from "./outputs.tsx";

export function Prompts({ regression }: { regression: RegressionResult }): VNode {
  const { perCase, cases } = regression;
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
        gistOf={gistOf}
      >
        {(item: PromptCase) => <Outputs item={item} />}
      </CaseList>
    </Card>
  );
}

function gistOf(item: PromptCase): [string, ComponentChildren] {
  const { input, confirmation, judge } = item;
  const { baseline, candidate } = confirmation ?? item;
  const share = (side: Side): string => `${trialsOf(side).passes}/${trialsOf(side).total}`;
  const again = confirmation && !isUndecided(item) ? `Asked again: ${share(baseline)} to ${share(candidate)}. ` : "";
  const why = candidate.failures[0] ?? candidate.undecided?.[0] ?? baseline.undecided?.[0] ?? input ?? "";
  return [again + why, judge && <VoteBadge key="vote" {...judge} />];
}

function textsOf({ input, baseline, candidate, confirmation, judge }: PromptCase): (string | undefined)[] {
  const ofSide = (side: Side): (string | undefined)[] =>
    [side, ...side.samples ?? []].flatMap((
      { output, failures, undecided = [] },
    ) => [output, ...failures, ...undecided]);
  const sides = [baseline, candidate, ...Object.values(confirmation ?? {})];
  return [
    input,
    ...sides.flatMap(ofSide),
    confirmation && "asked again",
    judge && `judge: ${judge.vote} ${judge.reason}`,
  ];
}
