import type { VNode } from "preact";
import { Fields } from "./fields.tsx";
import type { Tone } from "../../../base/verdict.ts";
import type { CallRecord, Outcome, StepResult } from "../../../trials/checked_calls.ts";
import { Badge, Disclosure, Note } from "../parts/basics.tsx";

interface CallStatus {
  label: string;
  tone?: Tone;
}

/** Expected and actual calls side by side. */
export function Calls({ outcome, extra }: { outcome: Outcome; extra?: string }): VNode | null {
  const forbidden = new Set(outcome.forbidden?.map(({ index }) => index));
  const statusOf = ({ step, call }: CallRow): CallStatus => {
    if (call && forbidden.has(call.index)) return { label: "forbidden", tone: "bad" };
    if (step) return step.passed ? { label: "match", tone: "good" } : { label: "closest call", tone: "bad" };
    if (call?.ignored) return { label: "ignored" };
    return extra === "fail" ? { label: "unexpected", tone: "bad" } : { label: extra ? "extra, allowed" : "extra" };
  };
  const rows = callRows(outcome);
  return rows.length === 0 ? null : (
    <>
      <h4>Expected and actual calls</h4>
      <ol class="stack">{rows.map((row, index) => <Row key={index} {...row} status={statusOf(row)} />)}</ol>
      {Object.values(outcome.omitted ?? {}).some(Boolean) && <Note>Only part of this trace was stored.</Note>}
    </>
  );
}

function Row({ step, call, status }: CallRow & { status: CallStatus }): VNode {
  const paths = step?.mismatches?.map(({ path }) => path) ?? [];
  const expectedArgs = step?.expected.args ?? {};
  const drawCall = ({ index, tool, error, args, rawArgs, ignored }: CallRecord): VNode => {
    const isWrongTool = step && !step.passed && !tool.endsWith(step.expected.tool);
    const head = (
      <span class="row">
        <small>call {index + 1}</small> <code>{isWrongTool ? <mark>{tool}</mark> : tool}</code>
        {error && <Badge tone="warning">returned an error</Badge>}
        <Badge tone={status.tone}>{status.label}</Badge>
      </span>
    );
    const given = args ? <Fields args={args} marked={paths} /> : <pre>{rawArgs}</pre>;
    // Most calls of a real trace are ignored ones, which would bury those that count.
    return (
      <div class="call actual">
        {ignored && !status.tone ? <Disclosure summary={head}>{given}</Disclosure> : [head, given]}
      </div>
    );
  };
  return (
    <li class={`pair ${status.tone ?? ""}`}>
      {step && (
        <div class="call expected">
          <small>expected {step.index + 1}</small> <code>{step.expected.tool}</code>
          <Fields areMatchers args={expectedArgs} marked={paths.filter(([key]) => Object.hasOwn(expectedArgs, key))} />
        </div>
      )}
      {call ? drawCall(call) : <p class="call none">{step?.passed ? "The call was not stored." : "No such call."}</p>}
      {step && !step.passed && <p class="failures prose">{step.reasons.join("\n")}</p>}
    </li>
  );
}

/** An expectation beside the call that matched it or came closest, or a call that no expectation is beside. */
interface CallRow {
  step?: StepResult;
  call?: CallRecord;
}

/** The expectations in their order, with each other call placed where the trace made it. */
export function callRows({ steps, calls }: Pick<Outcome, "steps" | "calls">): CallRow[] {
  const callAt = new Map(calls.map((call) => [call.index, call]));
  const paired = steps.toSorted((a, b) => a.index - b.index)
    .map((step) => ({ step, call: callAt.get(step.matchedIndex ?? step.nearestIndex ?? -1) }));
  const taken = new Set(paired.map(({ call }) => call));
  const others = calls.filter((call) => !taken.has(call)).sort((a, b) => b.index - a.index);
  const rows: CallRow[] = [];
  for (const row of paired) {
    while (row.call && others.length > 0 && others.at(-1)!.index < row.call.index) rows.push({ call: others.pop() });
    rows.push(row);
  }
  return rows.concat(others.reverse().map((call) => ({ call })));
}
