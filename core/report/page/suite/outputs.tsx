import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { percent, pText } from "../../../base/text.ts";
import type { PromptCase, Sample, Side } from "../../../results/prompts/result.ts";
import { trialsOf } from "../../../results/prompts/side.ts";
import type { Vote } from "../../../scorers/judge/pairs.ts";
import { Badge, Disclosure, Note, Status } from "../parts/basics.tsx";
import { type Piece, wordDiff } from "./word_diff.ts";

/** One golden case: its input, and the outputs that decided it. */
export function Outputs({ item }: { item: PromptCase }): VNode {
  const { input, confirmation, newlyFailed, judge, pValue } = item;
  return (
    <>
      {input && (
        <div>
          <h4>Input</h4>
          <p class="prose" dir="auto">{input}</p>
        </div>
      )}
      {confirmation && <Note>This case looked worse at first, so it was asked again. These fresh samples decide.</Note>}
      <BothSides {...confirmation ?? item} newlyFailed={newlyFailed} />
      {pValue !== undefined && <Note>Test of a drop in this case: p {pText(pValue)}.</Note>}
      {confirmation && (
        <Disclosure summary="The first round">
          {() => <BothSides baseline={item.baseline} candidate={item.candidate} />}
        </Disclosure>
      )}
      {judge && (
        <p>
          <VoteBadge {...judge} /> {judge.reason}
        </p>
      )}
    </>
  );
}

export function VoteBadge({ vote }: Vote): VNode {
  return <Badge>judge: {vote}</Badge>;
}

/** The two outputs side by side, with the words that differ marked. */
function BothSides(
  { baseline, candidate, newlyFailed }: Pick<PromptCase, "baseline" | "candidate" | "newlyFailed">,
): VNode {
  const before = baseline.output;
  const after = candidate.output;
  const differs = before !== undefined && after !== undefined && before !== after;
  const diff = useMemo(() => differs ? wordDiff(before, after) : undefined, [before, after]);
  const marked = (pieces: Piece[] | undefined, Mark: "del" | "ins"): ComponentChildren =>
    pieces?.map(({ text, changed }, index) => changed ? <Mark key={index}>{text}</Mark> : text);
  return (
    <>
      <div class="sides">
        <OneSide title="Baseline" side={baseline}>{marked(diff?.[0], "del") ?? before}</OneSide>
        <OneSide title="Candidate" side={candidate} newlyFailed={newlyFailed}>
          {marked(diff?.[1], "ins") ?? after}
        </OneSide>
      </div>
      {before !== undefined && before === after && <Note>The two outputs are the same.</Note>}
      {differs && !diff && <Note>The outputs are too long or too different to mark word by word.</Note>}
    </>
  );
}

interface OneSideProps {
  title: string;
  side: Side;
  /** Those of its failures whose checks the baseline passed. */
  newlyFailed?: readonly string[];
  children: ComponentChildren;
}

function OneSide({ title, side, newlyFailed, children }: OneSideProps): VNode {
  const { samples } = side;
  return (
    <div class="stack">
      <h4>
        {title} <SideStatus side={side} /> {side.missing && <Badge tone="bad">no answer</Badge>}
      </h4>
      {side.output === undefined
        ? <p class="call none">{side.undecided?.map((text) => `${text}.`).join(" ") ?? "No output."}</p>
        : <Output {...side} newlyFailed={newlyFailed}>{children}</Output>}
      {samples && (
        <Disclosure summary={`${samples.length} samples, ${percent(side.passRate)} pass`}>
          {() => samples.map((sample, index) => <Output key={index} {...sample}>{sample.output}</Output>)}
        </Disclosure>
      )}
    </div>
  );
}

function SideStatus({ side }: { side: Side }): VNode {
  const { passes, total } = trialsOf(side);
  if (total === 1 || side.undecided) {
    return <Status passed={side.undecided && side.failures.length === 0 ? null : side.passed} />;
  }
  return <Badge tone={side.passed ? "good" : passes === 0 ? "bad" : "warning"}>{passes} of {total} pass</Badge>;
}

function Output(
  { failures, undecided, newlyFailed, children }:
    & Pick<Sample, "failures" | "undecided">
    & Omit<OneSideProps, "title" | "side">,
): VNode {
  const failure = (text: string): VNode => (
    <li key={text}>{newlyFailed?.includes(text) && <Badge tone="bad">newly fails</Badge>} {text}</li>
  );
  return (
    <>
      <p class="prose output" dir="auto">{children}</p>
      {failures.length > 0 && <ul class="failures">{failures.map(failure)}</ul>}
      {undecided?.map((text) => <Note key={text} tone="warning">{text}</Note>)}
    </>
  );
}
