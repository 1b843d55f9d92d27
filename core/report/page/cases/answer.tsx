import type { VNode } from "preact";
import { clip } from "../../../base/text.ts";
import { type Entry, wholeNumber } from "../../cases/model.ts";
import type { Side } from "../../cases/sides.ts";
import { badge, Disclosure } from "../parts/basics.tsx";
import { drawCalls } from "./calls.tsx";

/** Tool results and system prompts run to pages, and would bury the calls between them. */
const PREVIEW_LENGTH = 400;

/** Draws the output and its checks, then the calls and the transcript. */
export function drawPart(part: Side["parts"][number], drawText: (text: string) => VNode): VNode {
  const { facts = [], title, input, output, lists, calls, extra } = part;
  const drawn = lists.map(({ kind, title, entries }) => (
    <>
      {title && <h4>{title}</h4>}
      <ul class={`stack ${kind}`}>{entries.map(drawEntry)}</ul>
    </>
  ));
  const transcript = lists.at(-1)?.kind === "steps" && drawn.pop();
  return (
    <>
      {facts.length > 0 && <small>{facts.join(" · ")}</small>}
      {title && <h4>{title}</h4>}
      {input && <p class="muted" dir="auto">{input}</p>}
      {output !== undefined && (output ? drawText(output) : <p class="call none">No answer.</p>)}
      {drawn}
      {calls && drawCalls(calls, extra)}
      {transcript}
    </>
  );
}

function drawEntry({ name, badge: label, tone, remark, text = "", around, divider }: Entry): VNode {
  const draw = (shown: string): VNode => <p class="prose" dir="auto">{shown}</p>;
  const edge = badge(`the chunk ${around?.cut}s here`, "warning");
  const marked = around && (
    <p dir="auto">
      {around.cut === "start" && edge} {around.before}
      <ins>{around.match}</ins>
      {around.after} {around.cut === "end" && edge}
    </p>
  );
  return (
    <li class={tone} data-divider={divider}>
      <p class="row">
        {label && badge(label, tone)} {name && <b>{name}</b>} {remark && <small>{remark}</small>}
      </p>
      <div class="preview">{marked ?? draw(clip(text, PREVIEW_LENGTH))}</div>
      {text.length > PREVIEW_LENGTH && (
        <Disclosure summary={`All ${wholeNumber(text.length)} characters`}>{draw(text)}</Disclosure>
      )}
    </li>
  );
}
