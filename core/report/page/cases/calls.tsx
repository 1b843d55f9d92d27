import type { ComponentChildren, VNode } from "preact";
import { isRecord } from "../../../base/values.ts";
import type { Tone } from "../../../base/verdict.ts";
import type { CallRecord, Outcome, StepResult } from "../../../trials/checked_calls.ts";
import { badge, Disclosure, note } from "../parts/basics.tsx";

type Path = readonly string[];

/** An expectation beside the call that matched it or came closest, or a call that no expectation is beside. */
interface CallRow {
  step?: StepResult;
  call?: CallRecord;
}

/** Expected and actual calls side by side. */
export function drawCalls(outcome: Outcome, extra: string | undefined): VNode | false {
  const statusOf = ({ step, call }: CallRow): [string, Tone?] => {
    if (outcome.forbidden?.some(({ index }) => index === call?.index)) return ["forbidden", "bad"];
    if (step) return step.passed ? ["match", "good"] : ["closest call", "bad"];
    if (call?.ignored) return ["ignored"];
    return extra === "fail" ? ["unexpected", "bad"] : [extra ? "extra, allowed" : "extra"];
  };
  const rows = callRows(outcome);
  return rows.length > 0 && (
    <>
      <h4>Expected and actual calls</h4>
      <ol class="stack">{rows.map((row) => drawRow(row, ...statusOf(row)))}</ol>
      {Object.values(outcome.omitted ?? {}).some(Boolean) && note("Only part of this trace was stored.")}
    </>
  );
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

function drawRow({ step, call }: CallRow, status: string, tone?: Tone): VNode {
  const paths = step?.mismatches?.map(({ path }) => path) ?? [];
  const drawCall = ({ index, tool, error, args, rawArgs }: CallRecord): VNode => {
    const isWrongTool = step && !step.passed && !tool.endsWith(step.expected.tool);
    const head = (
      <span class="row">
        <small>call {index + 1}</small> <code>{isWrongTool ? <mark>{tool}</mark> : tool}</code>
        {error && badge("returned an error", "warning")}
        {badge(status, tone)}
      </span>
    );
    const given = args ? drawFields(args, paths, json) : <pre>{rawArgs}</pre>;
    // Most calls of a real trace are ignored ones, which would bury those that count.
    const shown = status === "ignored" ? <Disclosure summary={head}>{given}</Disclosure> : [head, given];
    return <div class="call actual">{shown}</div>;
  };
  return (
    <li class={`pair ${tone ?? ""}`}>
      {step && (
        <div class="call expected">
          <small>expected {step.index + 1}</small> <code>{step.expected.tool}</code>
          {drawFields(step.expected.args ?? {}, paths, matcher)}
        </div>
      )}
      {call ? drawCall(call) : <p class="call none">{step?.passed ? "The call was not stored." : "No such call."}</p>}
      {step && !step.passed && <p class="failures prose">{step.reasons.join("\n")}</p>}
    </li>
  );
}

function drawFields(args: object, marked: Path[], drawValue: typeof json): VNode {
  const lines = membersOf(args, marked, drawValue)
    .map(([key, value]) => (
      <div key={key}>
        <span class="muted">{key}:</span> {value}
      </div>
    ));
  return <pre>{lines}</pre>;
}

/** Draws each member with the values at the `marked` paths picked out, and those that a path names but are not there. */
function membersOf(value: object, marked: Path[], drawValue: typeof json): [string, ComponentChildren][] {
  const keys = new Set([...Object.keys(value), ...marked.flatMap((path) => path.slice(0, 1))]);
  return [...keys].map((key) => {
    if (!Object.hasOwn(value, key)) return [key, <mark key={key}>absent</mark>];
    const within = marked.filter((path) => path[0] === key).map((path) => path.slice(1));
    return [key, drawValue(Reflect.get(value, key), within)];
  });
}

/** An exact matcher reads as its value, so that it lines up with the call. The others are named. */
function matcher(written: unknown, marked: Path[]): ComponentChildren {
  if (!isRecord(written)) return json(written, marked);
  const { type, optional, ...settings } = written;
  const values = Object.values(settings);
  const name = [optional && "optional", type !== "exact" && type].filter(Boolean).join(" ");
  const label = name && <i>{`${name} `}</i>;
  if (type === "exact" || type === "subset") return [label, json(settings.value, marked)];
  const text = [label, values.length > 0 && json(values.length === 1 && type !== "range" ? values[0] : settings, [])];
  return marked.length > 0 ? <mark>{text}</mark> : text;
}

function json(value: unknown, marked: Path[]): ComponentChildren {
  if (marked.length === 0) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const isMarkedWhole = (!isList && !isRecord(value)) || marked.some((path) => path.length === 0);
  if (isMarkedWhole) return <mark>{JSON.stringify(value)}</mark>;
  const members = membersOf(value as object, marked, json)
    .map(([key, member], index) => [index > 0 && ",", !isList && `${JSON.stringify(key)}:`, member]);
  return isList ? ["[", members, "]"] : ["{", members, "}"];
}
