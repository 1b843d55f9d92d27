import type { VNode } from "preact";
import { count } from "../../../base/text.ts";
import type { Row } from "../../../results/runs/row.ts";
import { oneOf } from "../address.ts";
import type { View } from "../history.ts";
import { Select, Switch } from "../parts/controls.tsx";
import { Sheet } from "../parts/sheet.tsx";
import { Answer } from "./answer.tsx";
import { faultOf, pathOf, type Question } from "./questions.ts";

/** One question over the page, with one model's answer or two side by side. */
export function Reader({ view, question, row }: { view: View; question: Question; row: Row }): VNode {
  const models = [...question.rows.keys()];
  const against = oneOf(view.filters.against, models.filter((model) => model !== row.model));
  const isRaw = view.filters.text === "raw";
  const sameRepeat = (model: string): Row | undefined =>
    question.rows.get(model)!.find(({ repeat }) => repeat === row.repeat);
  const other = against === undefined ? undefined : sameRepeat(against);
  const repeats = new Map(question.rows.get(row.model)!.map((one) => [String(one.repeat), one]));
  const answer = (one: Row): VNode => <Answer key={pathOf(one).join("/")} row={one} isRaw={isRaw} />;
  const caption = [row.profile, row.qid, row.category, row.turns && count(row.turns.length, "turn")];
  return (
    <Sheet caption={caption.filter(Boolean).join(" · ")} title={row.turns?.[0]?.question ?? row.question}>
      {row.expectation && <p class="prose muted" dir="auto">Expectation: {row.expectation}</p>}
      <div class="filters">
        <Select
          label="Answer of"
          options={models}
          value={row.model}
          onChange={(model) => view.turnTo(pathOf(sameRepeat(model!) ?? question.rows.get(model!)![0]))}
        />
        {models.length > 1 && (
          <Select
            label="Compare with"
            none="none"
            options={models.filter((model) => model !== row.model)}
            value={against}
            onChange={(against) => view.filter({ against })}
          />
        )}
        {row.sweep.repeats > 1 && (
          <Select
            label="Repeat"
            options={[...repeats.keys()]}
            textOf={(repeat) => repeatText(repeats.get(repeat)!)}
            value={String(row.repeat)}
            onChange={(repeat) => view.turnTo(pathOf(repeats.get(repeat!)!))}
          />
        )}
        <Switch label="Raw text" isOn={isRaw} onChange={(isOn) => view.filter({ text: isOn ? "raw" : undefined })} />
      </div>
      <div class="sides">
        {answer(row)}
        {against !== undefined && (other ? answer(other) : <p class="empty">{against} has no such repeat.</p>)}
      </div>
    </Sheet>
  );
}

function repeatText(row: Row): string {
  const fault = faultOf(row);
  return fault ? `${row.repeat} ✕ ${fault}` : String(row.repeat);
}
