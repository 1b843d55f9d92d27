import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { answerOf } from "../../../base/thinking.ts";
import type { Check } from "../../../cases/checks/list.ts";
import { inReviewOrder, isReviewable, reviewId } from "../../../results/runs/reviews.ts";
import type { KeptRow } from "../../../results/runs/row.ts";
import { digestOf } from "../../../stats/digest.ts";
import { contextOf, exchangeOf } from "../../../trials/exchanges.ts";

const KEYS: Record<string, string> = { p: "pass", f: "fail", u: "undo" };

/** There is no skipping: only an unbroken first part of the order is a random sample. */
export function Review({ rows }: { rows: readonly KeptRow[] }): VNode {
  const order = useMemo(() => inReviewOrder(rows.filter(isReviewable)), [rows]);
  const [labels, setLabels] = useState(() => storedLabels(order));
  const [last, next] = [order[labels.length - 1], order[labels.length]];
  const act = (action: string | undefined): void => {
    const isUndo = action === "undo";
    const row = isUndo ? last : next;
    if (!action || !row) return;
    setLabels(isUndo ? labels.slice(0, -1) : [...labels, action]);
    store(row, isUndo ? "" : action);
  };
  const onKey = ({ key, ctrlKey, metaKey, altKey, repeat }: KeyboardEvent): void => {
    if (!ctrlKey && !metaKey && !altKey && !repeat) act(KEYS[key.toLowerCase()]);
  };
  return (
    <div class="card review" tabIndex={-1} onKeyDown={onKey}>
      <p class="muted">
        {labels.length} of {order.length}{" "}
        reviewed, in random order. Name the download as judge.reviews, or give it to evalsmith judge.
      </p>
      {next && <Item {...itemOf(next)} />}
      <div class="votes">
        {Object.entries(KEYS).map(([key, action]) => (
          <button
            key={key}
            type="button"
            class="button"
            onClick={() => act(action)}
          >
            {action} ({key})
          </button>
        ))}
        <button type="button" class="button" disabled={!last} onClick={() => download(order, labels)}>download</button>
      </div>
      <p role="status">{last && `You said ${labels.at(-1)} to the last. The judge said ${judgesVote(last)}`}</p>
    </div>
  );
}

function Item({ input, context, output, checks }: ReturnType<typeof itemOf>): VNode {
  const parts = {
    Input: input,
    Context: context.join("\n\n"),
    Output: output,
    "It passes if": checks.map(demandOf).join("\n"),
  };
  return (
    <dl>
      {Object.entries(parts).filter(([, text]) => text).map(([name, text]) => (
        <div key={name}>
          <dt class="muted">{name}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}

function demandOf({ type, value, not }: Check): string {
  const demand = type === "grounded"
    ? "The context supports every claim"
    : type === "correct"
    ? `It agrees with: ${value}`
    : value;
  return `${not ? "This is false: " : ""}${demand}`;
}

/** A line of the labelled file, bar its label. */
function itemOf(row: KeptRow): { id: string; input: string; context: string[]; output: string; checks: Check[] } {
  return {
    id: reviewId(row),
    input: row.question,
    context: contextOf(exchangeOf(row)),
    output: answerOf(row.answer ?? "") ?? "",
    checks: row.definition!.checks!.filter((_, index) => row.checks[index].by_judge),
  };
}

function judgesVote({ checks }: KeptRow): string {
  const failed = checks.find(({ by_judge, passed }) => by_judge && !passed);
  return failed ? `fail. ${failed.reason}` : "pass.";
}

/** By content, so that no vote is taken for one on another run's output. */
function storageKey(row: KeptRow): string {
  return `evalsmith-review-${digestOf(itemOf(row))}`;
}

function storedLabels(order: readonly KeptRow[]): string[] {
  const labels: string[] = [];
  try {
    for (const row of order) {
      const label = localStorage.getItem(storageKey(row));
      if (!label) break;
      labels.push(label);
    }
  } catch {
    // A sandboxed page has no storage, so its votes last until it is closed.
  }
  return labels;
}

function store(row: KeptRow, label: string): void {
  try {
    localStorage.setItem(storageKey(row), label);
  } catch {
    // The vote can still be downloaded.
  }
}

function download(order: readonly KeptRow[], labels: readonly string[]): void {
  const lines = labels.map((label, index) => `${JSON.stringify({ ...itemOf(order[index]), label })}\n`);
  const href = URL.createObjectURL(new Blob(lines));
  Object.assign(document.createElement("a"), { href, download: "reviews.jsonl" }).click();
}
