import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";
import type { ToolCallsResult } from "../../../results/agent/result.ts";
import type { CallRecord, Outcome } from "../../../trials/checked_calls.ts";
import { Badge, Disclosure, Note } from "../parts/basics.tsx";
import { Select } from "../parts/controls.tsx";
import { fieldLines, Fields } from "../parts/fields.tsx";
import { usePages } from "../parts/pages.tsx";
import { type CallRow, callRows } from "./call_rows.ts";

const PAGE_SIZE = 30;
const PROBLEMS = "problems only";

interface CallStatus {
  label: string;
  tone?: Tone;
}

/** Expected and actual calls side by side. */
export function Trace({ outcome, extra }: { outcome: Outcome; extra?: ToolCallsResult["settings"]["extra"] }): VNode {
  const [filter, setFilter] = useState<string>();
  const all = useMemo(() => {
    const forbidden = new Set(outcome.forbidden.map(({ index }) => index));
    const statusOf = ({ step, call }: CallRow): CallStatus => {
      if (call && forbidden.has(call.index)) return { label: "forbidden", tone: "bad" };
      if (step) return step.passed ? { label: "match", tone: "good" } : { label: "closest call", tone: "bad" };
      if (call?.ignored) return { label: "ignored" };
      return extra === "fail" ? { label: "unexpected", tone: "bad" } : { label: extra ? "extra, allowed" : "extra" };
    };
    return callRows(outcome).map((row) => ({ ...row, status: statusOf(row) }));
  }, [outcome]);
  const rows = useMemo(() => filter ? all.filter(({ status }) => status.tone === "bad") : all, [all, filter]);
  const [page, pager] = usePages(rows, PAGE_SIZE);
  if (all.length === 0) return <Note>There are no calls to show.</Note>;
  return (
    <>
      {all.length > PAGE_SIZE && (
        <div class="filters">
          <Select label="Show" none="all calls" options={[PROBLEMS]} value={filter} onChange={setFilter} />
        </div>
      )}
      <div class="pair-heads">
        <h4>Expected</h4>
        <h4>Actual</h4>
      </div>
      <ol class="pairs">{page.map((row, index) => <Row key={index} {...row} />)}</ol>
      {pager}
      {Object.values(outcome.omitted ?? {}).some(Boolean) && <Note>Only part of this trace was stored.</Note>}
    </>
  );
}

/** What a search finds in a trace. The earliest sweeps' rows lack some of its lists. */
export function traceTexts({ summary, steps = [], calls = [] }: Outcome): (string | undefined)[] {
  return [
    summary,
    ...steps.flatMap(({ expected, reasons }) => [expected.tool, ...fieldLines(expected.args), ...reasons]),
    ...calls.flatMap(({ tool, args, rawArgs }) => [tool, rawArgs, ...fieldLines(args)]),
  ];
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
            <small>step {step.index + 1}</small> <code>{step.expected.tool}</code>
          </p>
          <Fields areMatchers args={expectedArgs} marked={paths.filter(([key]) => Object.hasOwn(expectedArgs, key))} />
        </div>
      )}
      {step && (
        <span class="link" role="img" aria-label={step.passed ? "matched by" : "not matched"}>
          {step.passed ? "✓" : "✕"}
        </span>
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
  const args = (): VNode => call.args ? <Fields args={call.args} marked={marked} /> : <pre>{call.rawArgs}</pre>;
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
