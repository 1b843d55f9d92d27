import type { VNode } from "preact";
import type { Tone } from "../../../base/verdict.ts";
import type { CallRecord, Outcome } from "../../../trials/checked_calls.ts";
import { Badge, Disclosure, Note } from "../parts/basics.tsx";
import { type CallRow, callRows } from "./call_rows.ts";
import { Fields } from "./fields.tsx";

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
      <ol class="pairs">{rows.map((row, index) => <Row key={index} {...row} status={statusOf(row)} />)}</ol>
      {Object.values(outcome.omitted ?? {}).some(Boolean) && <Note>Only part of this trace was stored.</Note>}
    </>
  );
}

function Row({ step, call, status }: CallRow & { status: CallStatus }): VNode {
  const paths = step?.mismatches?.map(({ path }) => path) ?? [];
  const expectedArgs = step?.expected.args ?? {};
  const wrongTool = step && call && !step.passed && !call.tool.endsWith(step.expected.tool);
  return (
    <li class={`pair ${status.tone ?? ""}`}>
      {step && (
        <div class="call expected">
          <p class="call-head">
            <small>expected {step.index + 1}</small> <code>{step.expected.tool}</code>
          </p>
          <Fields areMatchers args={expectedArgs} marked={paths.filter(([key]) => Object.hasOwn(expectedArgs, key))} />
        </div>
      )}
      {call
        ? <Call call={call} status={status} marked={paths} wrongTool={wrongTool} />
        : <p class="call actual none">{step?.passed ? "The call was not stored." : "No such call."}</p>}
      {step && !step.passed && <ul class="failures">{step.reasons.map((text) => <li key={text}>{text}</li>)}</ul>}
    </li>
  );
}

interface CallProps {
  call: CallRecord;
  status: CallStatus;
  marked: string[][];
  wrongTool?: boolean;
}

function Call({ call, status, marked, wrongTool }: CallProps): VNode {
  const head = (
    <span class="call-head">
      <small>call {call.index + 1}</small> <code>{wrongTool ? <mark>{call.tool}</mark> : call.tool}</code>
      {call.error && <Badge tone="warning">returned an error</Badge>}
      <Badge tone={status.tone}>{status.label}</Badge>
    </span>
  );
  const args = (): VNode => (
    <>
      {call.args ? <Fields args={call.args} marked={marked} /> : <pre>{call.rawArgs}</pre>}
    </>
  );
  // Most calls of a real trace are ignored ones, which would bury those that count.
  if (call.ignored && !status.tone) {
    return (
      <div class="call actual ignored">
        <Disclosure summary={head}>{args}</Disclosure>
      </div>
    );
  }
  return <div class="call actual">{head}{args()}</div>;
}
