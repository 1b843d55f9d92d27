import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Answer, type CaseSet, metricOf, type ShownCase } from "../../cases/model.ts";
import { type Side, sidesOf, STORED, storedAnswer } from "../../cases/sides.ts";
import { standingOf } from "../../cases/standing.ts";
import { type Address, oneOf } from "../address.ts";
import { filter, replace } from "../history.ts";
import { badge, menu, note, stepButton } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { drawPart } from "./answer.tsx";
import type { Line } from "./lines.ts";
import { wordDiff } from "./word_diff.ts";

const TEXT_MODES = ["formatted", "raw", "changes marked"];
const [FORMATTED, , MARKED] = TEXT_MODES;

/** One case over the page: an answer, beside the baseline's or another target's. Next and Previous follow `lines`. */
export function CaseView(
  { one, set, address: { item, filters }, lines }: { one: ShownCase; set: CaseSet; address: Address; lines: Line[] },
): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal());
  const metric = metricOf(set, filters.metric);
  const targets = set.targets.filter((name) => one.answers.some(({ target }) => target === name));
  const target = oneOf(item[1], targets) ?? oneOf(filters.target, targets) ?? targets[0];
  const { answers } = standingOf(one, target, metric);
  // An address may leave out the target.
  const answer = answers.find(({ repeat }) => String(repeat) === (item[2] ?? item[1])) ?? answers[0];

  const before = storedAnswer(set, one, target);
  const others = [...before ? [STORED] : [], ...targets.filter((name) => name !== target)];
  const usual = before ? STORED : set.against && (oneOf(set.against, others) ?? others[0]);
  const against = oneOf(filters.against, ["", ...others]) ?? usual ?? "";
  const rivals = against === STORED && before ? [before] : one.answers.filter(({ target }) => target === against);
  const other = rivals.find(({ repeat }) => repeat === answer.repeat) ?? rivals[0];
  const sides = sidesOf(set, one, metric.name, answer, other);

  const outputs = sides.map(({ parts }) => parts.findLast(({ output }) => output)?.output);
  const mode = oneOf(filters.text, TEXT_MODES) ?? (other && against === usual ? MARKED : FORMATTED);
  const [earlier, later] = mode === MARKED ? outputs : [];
  const diff = useMemo(() => earlier && later ? wordDiff(earlier, later) : undefined, [earlier, later]);
  // A phone has room for one side.
  const [isOtherShown, setOtherShown] = useState(false);
  const shown = isOtherShown && other || answer;

  const drawSide = ({ answer: side, badges, parts }: Side, index: number): VNode => {
    const Changed = side === other ? "del" : "ins";
    const drawText = (text: string): VNode => {
      if (mode === FORMATTED) return <Markdown text={text} />;
      const pieces = text === outputs[index] && diff?.[index] || [{ text, changed: false }];
      const marked = pieces.map(({ text, changed }, at) => changed ? <Changed key={at}>{text}</Changed> : text);
      return <p class="prose output" dir="auto">{marked}</p>;
    };
    const marks = badges.map((one) => badge(one.badge!, one.tone));
    const drawn = parts.map((part) => drawPart(part, drawText));
    return (
      <article key={`${one.id} ${index}`} class={side === shown ? "stack" : "stack behind"} aria-label={side.target}>
        <h3 class="row">{side.target} {marks}</h3>
        {drawn}
      </article>
    );
  };
  const drawTab = ({ answer: side }: Side): VNode => {
    const show = (): void => setOtherShown(side === other);
    return <button type="button" aria-pressed={side === shown} onClick={show}>{side.target}</button>;
  };

  const turnTo = (id: string, { target, repeat }: Answer): void => replace({ item: [id, target, String(repeat)] });
  const position = lines.findIndex((line) => line.one === one);
  const step = (text: string, line: Line | undefined): VNode => {
    const to = line?.matches.find((match) => match.target === target) ?? line?.matches[0];
    return stepButton(text, to && (() => turnTo(line!.one.id, to)));
  };
  const repeats = answers.toSorted((a, b) => a.repeat - b.repeat);
  const repeatText = ({ repeat, passed, fault }: Answer): string =>
    `${repeat}${passed === false ? ` ✕ ${fault?.text ?? "failed"}` : ""}`;
  const { id, input = id, tags = [], notes = [] } = one;
  // Closing the dialog is the same as the browser's Back.
  return (
    <dialog ref={dialog} aria-labelledby="case-title" onClose={() => history.back()} {...{ closedby: "any" }}>
      <div class="sheet-head">
        <p class="muted">{[...input === id ? [] : [id], ...tags].join(" · ")}</p>
        {step("Previous", lines[position - 1])}
        {step("Next", lines[position + 1])}
        {stepButton("Close", () => dialog.current!.close())}
      </div>
      <h2 id="case-title" class="headline prose" dir="auto">{input}</h2>
      {notes.map((text) => note(text))}
      <div class="filters">
        {menu("Answer of", targets, target, (to) => replace({ item: [id, to] }))}
        {menu("Repeat", repeats, answer, (to) => turnTo(id, to), repeatText)}
        {menu("Compare with", ["", ...others], against, (against) => filter({ against }), (name) => name || "none")}
        {outputs.some(Boolean) && menu("Text", TEXT_MODES, mode, (text) => filter({ text }))}
      </div>
      {other && <div class="side-switch" role="group" aria-label="Answer shown">{sides.map(drawTab)}</div>}
      <div class="sides">{sides.map(drawSide)}</div>
    </dialog>
  );
}
