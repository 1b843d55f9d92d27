import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { MetricInfo } from "../../../scores/table.ts";
import { oneOf } from "../address.ts";
import { useModal, type View } from "../history.ts";
import { Badge, menu, Note, stepButton } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import type { Answer, CaseSet, ShownCase } from "../../cases/model.ts";
import { type Side, sideOf, STORED, storedAnswer } from "../../cases/sides.ts";
import { type Line, standingOf } from "../../cases/standing.ts";
import { drawPart } from "./answer.tsx";
import { wordDiff } from "./word_diff.ts";

const TEXT_MODES = ["formatted", "raw", "changes marked"];

interface CaseViewProps {
  one: ShownCase;
  set: CaseSet;
  view: View;
  metric: MetricInfo;
  /** The list that Next and Previous go through. */
  lines: readonly Line[];
}

/** One case over the page: an answer, beside the baseline's or another target's. */
export function CaseView({ one, set, view, metric, lines }: CaseViewProps): VNode {
  const dialog = useModal();
  const { item, filters } = view;
  const targets = set.targets.filter((name) => one.answers.some(({ target }) => target === name));
  const target = oneOf(item[1], targets) ?? oneOf(filters.target, targets) ?? targets[0];
  const { answers } = standingOf(one, target, metric);
  const answer = answers.find(({ repeat }) => String(repeat) === item[2]) ?? answers[0];

  const before = storedAnswer(set, one, target);
  const others = [...before ? [STORED] : [], ...targets.filter((name) => name !== target)];
  const usual = before ? STORED : set.against && (oneOf(set.against, others) ?? others[0]);
  const against = filters.against === "" ? undefined : oneOf(filters.against, others) ?? usual;
  const rivals = against === STORED && before ? [before] : one.answers.filter(({ target }) => target === against);
  const other = rivals.find(({ repeat }) => repeat === answer.repeat) ?? rivals[0];
  const context = { set, one, metric: metric.name };
  const sides = [
    ...other ? [sideOf(other, answer, { ...context, isLater: false })] : [],
    sideOf(answer, other, { ...context, isLater: true }),
  ];

  const outputs = sides.map(({ parts }) => parts.findLast(({ output }) => output)?.output);
  const isEarlier = against === STORED || against === set.against;
  const mode = oneOf(filters.text, TEXT_MODES) ?? TEXT_MODES[other && isEarlier ? 2 : 0];
  const diff = useMemo(
    () => mode === TEXT_MODES[2] && outputs[0] && outputs[1] ? wordDiff(outputs[0], outputs[1]) : undefined,
    [mode, outputs[0], outputs[1]],
  );
  const [isOtherShown, setOtherShown] = useState(false);
  const isShown = (side: Answer): boolean => (side === other) === (isOtherShown && other !== undefined);

  const column = ({ answer: side, badges, parts }: Side, index: number): VNode => {
    const Changed = side === other ? "del" : "ins";
    const drawText = (text: string): VNode => {
      if (mode === TEXT_MODES[0]) return <Markdown text={text} />;
      const pieces = text === outputs[index] && diff?.[index] || [{ text, changed: false }];
      const marked = pieces.map(({ text, changed }, at) => changed ? <Changed key={at}>{text}</Changed> : text);
      return <p class="prose output" dir="auto">{marked}</p>;
    };
    return (
      <article key={`${one.id} ${index}`} class={isShown(side) ? "stack" : "stack behind"} aria-label={side.target}>
        <h3 class="row">
          {side.target} {badges.map(({ badge, tone }) => <Badge key={badge} tone={tone}>{badge}</Badge>)}
        </h3>
        {parts.map((part) =>
          drawPart(part, drawText)
        )}
      </article>
    );
  };

  const position = lines.findIndex((line) => line.one === one);
  const step = (text: string, line: Line | undefined): VNode => {
    const to = line && (line.matches.find((match) => match.target === target) ?? line.matches[0]);
    return stepButton(text, to && (() => view.turnTo([line.one.id, to.target, String(to.repeat)])));
  };
  const repeats = answers.toSorted((a, b) => a.repeat - b.repeat);
  const repeatMenu = menu(
    "Repeat",
    repeats.map(({ repeat }) => String(repeat)),
    String(answer.repeat),
    (repeat) => view.turnTo([one.id, target, repeat!]),
    repeats.map(({ repeat, passed, fault }) => `${repeat}${passed === false ? ` ✕ ${fault?.text ?? "failed"}` : ""}`),
  );
  const drawTab = ({ answer: side }: Side): VNode => (
    <button
      type="button"
      aria-pressed={isShown(side)}
      onClick={() => setOtherShown(side === other)}
    >
      {side.target}
    </button>
  );
  return (
    <dialog ref={dialog} aria-labelledby="case-title" {...{ closedby: "any" }}>
      <div class="sheet-head">
        <p class="muted">
          {[one.input && one.input !== one.id && one.id, ...one.tags ?? []].filter(Boolean).join(" · ")}
        </p>
        {step("Previous", lines[position - 1])}
        {step("Next", lines[position + 1])}
        {stepButton("Close", () => dialog.current!.close())}
      </div>
      <h2 id="case-title" class="prose" dir="auto">{one.input ?? one.id}</h2>
      {one.notes?.map((text) => <Note key={text}>{text}</Note>)}
      <div class="filters">
        {menu("Answer of", targets, target, (to) => view.turnTo([one.id, to!]))}
        {repeatMenu}
        {menu("Compare with", ["", ...others], against ?? "", (against) => view.filter({ against }), [
          "none",
          ...others,
        ])}
        {outputs.some(Boolean) && menu("Text", TEXT_MODES, mode, (text) => view.filter({ text }))}
      </div>
      {other && <div class="side-switch" role="group" aria-label="Answer shown">{sides.map(drawTab)}</div>}
      <div class="sides">{sides.map(column)}</div>
    </dialog>
  );
}
