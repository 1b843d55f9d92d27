import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Check } from "../../cases/checks/list.ts";
import { isReviewable, type JudgedOutput, type JudgedRow, toReview } from "../../results/runs/reviews.ts";
import { digestOf, shuffled } from "../../stats/digest.ts";
import { stepButton } from "./parts/basics.tsx";

const KEYS: Record<string, string> = { p: "pass", f: "fail", u: "undo" };

/** There is no skipping: only an unbroken first part of the order is a random sample. */
export function Review(
  { rows, others = [] }: { rows: readonly JudgedRow[]; others?: ReturnType<typeof toReview>[] },
): VNode {
  const order = useMemo(() => {
    const trials = [...rows.filter(isReviewable).map(toReview), ...others];
    return shuffled(trials, ({ id }) => id).flatMap(({ outputs }) => outputs);
  }, [rows]);
  const [labels, setLabels] = useState(() => storedLabels(order));
  const [last, next] = [order[labels.length - 1], order[labels.length]];
  const act = (action: string | undefined): void => {
    const isUndo = action === "undo";
    const item = isUndo ? last : next;
    if (!action || !item) return;
    setLabels(isUndo ? labels.slice(0, -1) : [...labels, action]);
    inStorage(item, (key) => localStorage.setItem(key, isUndo ? "" : action));
  };
  const onKey = ({ key, ctrlKey, metaKey, altKey, repeat }: KeyboardEvent): void => {
    if (!ctrlKey && !metaKey && !altKey && !repeat) act(KEYS[key.toLowerCase()]);
  };
  const download = (): void => {
    const href = URL.createObjectURL(new Blob(labels.map((label, index) => lineOf(order[index], label))));
    Object.assign(document.createElement("a"), { href, download: "reviews.jsonl" }).click();
  };
  const vote = last?.failure ? `fail. ${last.failure}` : "pass.";
  // The focus may be anywhere, as after a reload.
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
  return (
    <div class="card review" tabIndex={-1}>
      <p class="muted">
        {labels.length} of {order.length}{" "}
        reviewed, in random order. Name the download as judge.reviews, or give it to evalsmith judge.
      </p>
      {next && drawItem(next)}
      <div class="votes filters">
        {Object.entries(KEYS).map(([key, name]) => stepButton(`${name} (${key})`, () => act(name)))}
        {stepButton("download", last && download)}
      </div>
      <p role="status">{last && `You said ${labels.at(-1)} to the last. The judge said ${vote}`}</p>
    </div>
  );
}

function drawItem({ input, context, output, checks }: JudgedOutput): VNode {
  const demands = checks.map(demandOf).join("\n");
  const parts = { Input: input, Context: context.join("\n\n"), Output: output, "It passes if": demands };
  const drawn = Object.entries(parts).filter(([, text]) => text).map(([name, text]) => (
    <div key={name}>
      <dt class="muted">{name}</dt>
      <dd class="prose">{text}</dd>
    </div>
  ));
  return <dl class="stack">{drawn}</dl>;
}

function demandOf({ type, value = "The context supports every claim", not }: Check): string {
  return `${not ? "This is false: " : ""}${type === "correct" ? "It agrees with: " : ""}${value}`;
}

function lineOf(item: JudgedOutput, label: string): string {
  return `${JSON.stringify({ ...item, failure: undefined, label })}\n`;
}

/** Votes are kept by content, so that none is taken for one on another run's output. */
function inStorage<Value>(item: JudgedOutput, use: (key: string) => Value): Value | undefined {
  try {
    return use(`evalsmith-review-${digestOf({ ...item, failure: undefined })}`);
  } catch {
    // A sandboxed page has no storage, so its votes last until it is closed.
  }
}

function storedLabels(order: readonly JudgedOutput[]): string[] {
  const labels: string[] = [];
  for (const item of order) {
    const label = inStorage(item, (key) => localStorage.getItem(key));
    if (!label) break;
    labels.push(label);
  }
  return labels;
}
