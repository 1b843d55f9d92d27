import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Select } from "../parts/controls.tsx";
import { Answer } from "./answer.tsx";
import type { Question } from "./questions.ts";

/** One question over the page, with one model's answer or two side by side. */
export function Reader({ question, model, onClose }: { question: Question; model: string; onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const [left, setLeft] = useState<string | undefined>(model);
  const [right, setRight] = useState<string>();
  const [repeat, setRepeat] = useState<string | undefined>(String(question.rows.get(model)![0].repeat));
  const { first } = question, models = [...question.rows.keys()];
  const repeats = Array.from({ length: first.sweep.repeats }, (_, index) => String(index + 1));
  const answer = (model: string | undefined, side: number): VNode | undefined => {
    if (model === undefined) return undefined;
    const row = question.rows.get(model)!.find((row) => String(row.repeat) === repeat);
    return row
      ? <Answer key={`${side} ${repeat} ${model}`} row={row} />
      : <p class="empty">{model} has no such repeat.</p>;
  };
  return (
    <dialog ref={dialog} aria-labelledby="reader-title" onClose={onClose} {...{ closedby: "any" }}>
      <div class="stack">
        <div class="reader-head">
          <p class="muted">{[first.profile, first.qid, first.category].filter(Boolean).join(" · ")}</p>
          <button type="button" class="button" onClick={() => dialog.current!.close()}>Close</button>
        </div>
        <h2 id="reader-title" class="prose" dir="auto">{first.question}</h2>
        {first.expectation && <p class="prose muted" dir="auto">Expectation: {first.expectation}</p>}
        <div class="filters">
          <Select label="Answer of" options={models} value={left} onChange={setLeft} />
          {models.length > 1 && (
            <Select label="Compare with" none="none" options={models} value={right} onChange={setRight} />
          )}
          {repeats.length > 1 && <Select label="Repeat" options={repeats} value={repeat} onChange={setRepeat} />}
        </div>
        <div class="sides">{[left, right].map(answer)}</div>
      </div>
    </dialog>
  );
}
