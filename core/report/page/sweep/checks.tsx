// What was asked of an answer, and how it fared: its checks, its turns, the end state and the snippets.

import type { ComponentChildren, VNode } from "preact";
import { percent } from "../../../base/text.ts";
import type { Row } from "../../../results/runs/row.ts";
import { Badge, Disclosure, Status } from "../parts/basics.tsx";
import { Trace } from "../suite/trace.tsx";
import { LongText } from "./transcript.tsx";

type Checked = Pick<Row, "checks" | "expected_calls">;

/** The row's own checks. Its turns and `verify` calls are listed among them, but are drawn in full below. */
export function Checks({ row }: { row: Row }): VNode | null {
  const drawnApart = new Set([
    ...(row.turns ?? []).map((_, index) => `turn ${index + 1}`),
    ...(row.verify ?? []).map(({ tool }) => `verify ${tool}`),
  ]);
  const checks = row.checks.filter(({ type }) => !drawnApart.has(type));
  if (checks.length === 0 && !row.expected_calls) return null;
  return (
    <>
      <h4>Checks</h4>
      <CheckList checks={checks} expected_calls={row.expected_calls} />
    </>
  );
}

function CheckList({ checks, expected_calls: calls }: Checked): VNode | null {
  const all = calls ? [...checks, { type: "expected calls", passed: calls.passed, reason: calls.summary }] : checks;
  return all.length === 0 ? null : (
    <>
      <ul class="marks">
        {all.map(({ type, passed, reason }, index) => (
          <li key={index}>
            <Status passed={passed} />
            <p>
              <b>{type}</b> {reason?.startsWith(`${type}: `) ? reason.slice(type.length + 2) : reason}
            </p>
          </li>
        ))}
      </ul>
      {calls && <Disclosure summary="Expected and actual calls">{() => <Trace outcome={calls} />}</Disclosure>}
    </>
  );
}

interface TurnsProps {
  turns: NonNullable<Row["turns"]>;
  drawAnswer(answer: string | null): ComponentChildren;
}

export function Turns({ turns, drawAnswer }: TurnsProps): VNode {
  return (
    <ol class="turns" aria-label="Turns">
      {turns.map(({ question, answer, passed, checks, expected_calls }, index) => (
        <li key={index} class="stack">
          <h4>Turn {index + 1} {(checks.length > 0 || expected_calls) && <Status passed={passed} />}</h4>
          <p class="prose muted" dir="auto">{question}</p>
          {drawAnswer(answer)}
          <CheckList checks={checks} expected_calls={expected_calls} />
        </li>
      ))}
    </ol>
  );
}

export function EndState({ row: { verify } }: { row: Row }): VNode | null {
  return !verify?.length ? null : (
    <>
      <h4>End state, read from the server after the answer</h4>
      <ul class="marks" aria-label="End state">
        {verify.map(({ tool, args, passed, reasons, result }, index) => (
          <li key={index}>
            <Status passed={passed} />
            <div class="verified">
              <pre class="call"><b>{tool}</b> {JSON.stringify(args)}</pre>
              {reasons.map((reason, position) => <p key={position}>{reason}</p>)}
              {result && (
                <div>
                  <small>result</small> {result.is_error && <Badge tone="warning">error</Badge>}
                  {result.text ? <LongText content={result.text} isResult /> : <p class="muted">Empty.</p>}
                </div>
              )}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Snippets({ row }: { row: Row }): VNode | null {
  const { snippets, context_recall: recall } = row;
  // After an outage nothing is known of them.
  if (!snippets?.length || recall === null || recall === undefined) return null;
  const cause = recall < 1
    ? "The tools never returned all that it needed. Look at the server, or its tools' descriptions."
    : "The model had all that it needed, and still failed. Look at the model or the prompt.";
  return (
    <>
      <h4>Snippets: context recall {percent(recall)}</h4>
      <ul class="marks" aria-label="Snippets">
        {snippets.map(({ text, found }, index) => (
          <li key={index}>
            <Badge tone={found ? "good" : "warning"}>{found ? "returned" : "not returned"}</Badge>
            <p dir="auto">{text}</p>
          </li>
        ))}
      </ul>
      {(row.passed === false || row.status === "model_error") && <p class="muted">{cause}</p>}
    </>
  );
}
