import type { RenderableProps, VNode } from "preact";
import { clip } from "../../../base/text.ts";
import { Badge, Disclosure, wholeNumber } from "../parts/basics.tsx";
import { Calls } from "./calls.tsx";
import type { Mark, Part, Step } from "./model.ts";

/** Tool results and system prompts run to pages, and would bury the calls between them. */
const PREVIEW_LENGTH = 400;

interface PartViewProps {
  part: Part;
  drawText(text: string): VNode;
}

/** What came and how it was marked, and then how it came about. The children are its passages. */
export function PartView({ part, drawText, children }: RenderableProps<PartViewProps>): VNode {
  const { facts = [], title, input, output, checks = [], calls, extra, steps = [] } = part;
  return (
    <>
      {facts.length > 0 && <small>{facts.join(" · ")}</small>}
      {title && <h4>{title}</h4>}
      {input && <p class="prose muted" dir="auto">{input}</p>}
      {output !== undefined && (output ? drawText(output) : <p class="call none">No answer.</p>)}
      {checks.length > 0 && <ul class="marks" aria-label="Checks">{checks.map(drawMark)}</ul>}
      {children}
      {calls && <Calls outcome={calls} extra={extra} />}
      {steps.length > 0 && <h4>Transcript</h4>}
      {drawSteps(steps)}
    </>
  );
}

function drawMark({ badge, tone, name, reason, steps = [] }: Mark, index: number): VNode {
  return (
    <li key={index}>
      <Badge tone={tone}>{badge}</Badge>
      <div>
        <p class="prose" dir="auto">{name && <b>{`${name} `}</b>}{reason}</p>
        {drawSteps(steps)}
      </div>
    </li>
  );
}

function drawSteps(steps: readonly Step[]): VNode[] {
  return steps.map(({ label, text, isCode, fault }, index) => (
    <div key={index} class={fault ? "step bad" : "step"}>
      <small>{label}</small> {fault && <Badge tone="bad">{fault}</Badge>}
      <LongText text={text} isCode={isCode} />
    </div>
  ));
}

/** The start of a text, which opens to all of it. */
export function LongText({ text, isCode }: { text: string; isCode?: boolean }): VNode {
  const draw = (shown: string): VNode => isCode ? <pre>{shown}</pre> : <p class="prose" dir="auto">{shown}</p>;
  return (
    <>
      <div class="preview">{draw(clip(text, PREVIEW_LENGTH))}</div>
      {text.length > PREVIEW_LENGTH && (
        <Disclosure summary={`All ${wholeNumber(text.length)} characters`}>{draw(text)}</Disclosure>
      )}
    </>
  );
}
