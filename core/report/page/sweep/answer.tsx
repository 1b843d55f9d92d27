import type { VNode } from "preact";
import { count, dollars } from "../../../base/text.ts";
import { overallScore, type Row } from "../../../results/runs/row.ts";
import { SCALE } from "../../../trials/trial.ts";
import { Badge, Disclosure, Name, Note } from "../parts/basics.tsx";
import { Markdown, PlainText } from "../parts/markdown.tsx";
import { wholeNumber } from "../parts/words.ts";
import { Checks, EndState, Snippets, Turns } from "./checks.tsx";
import { SCORE, seconds } from "./measures.ts";
import { madeForbiddenCall } from "./questions.ts";
import { Transcript } from "./transcript.tsx";

/** Everything that one row holds. */
export function Answer({ row, isRaw }: { row: Row; isRaw: boolean }): VNode {
  const Text = isRaw ? PlainText : Markdown;
  const drawAnswer = (text: string | null): VNode => text ? <Text text={text} /> : <p class="call none">No answer.</p>;
  const score = overallScore(row);
  const figures = [
    row.served_model !== null && row.served_model !== row.model_id && `served by ${row.served_model}`,
    count(row.n_tool_calls, "tool call"),
    row.latency_s !== null && `latency ${seconds(row.latency_s)}`,
    row.in_tokens !== null && row.out_tokens !== null &&
    `${wholeNumber(row.in_tokens)} tokens in, ${wholeNumber(row.out_tokens)} out`,
    row.cost_usd !== null && `cost ${dollars(row.cost_usd)}`,
    row.n_replayed && `${row.n_replayed} of ${count(row.n_iters, "reply", "replies")} replayed from a recording`,
  ];
  return (
    <article class="stack answer" aria-label={row.model}>
      <div>
        <h3>
          <Name>{row.model}</Name> {score !== null && <Badge>score {SCORE.text(score)}</Badge>}{" "}
          {row.status !== "ok" && <Badge tone="bad">{row.status.replace("_", " ")}</Badge>}{" "}
          {row.hit_iteration_cap && <Badge tone="warning">hit the iteration cap</Badge>}{" "}
          {madeForbiddenCall(row) && <Badge tone="bad">forbidden call</Badge>}
        </h3>
        <small>{figures.filter(Boolean).join(" · ")}</small>
      </div>
      {row.turns ? <Turns turns={row.turns} drawAnswer={drawAnswer} /> : drawAnswer(row.answer)}
      {row.errors.length > 0 && <ul class="failures">{row.errors.map((text, index) => <li key={index}>{text}</li>)}
      </ul>}
      <Judgment row={row} />
      <Checks row={row} />
      <EndState row={row} />
      <Snippets row={row} />
      <h4>Transcript</h4>
      {row.transcript ? <Transcript messages={row.transcript} calls={row.calls} /> : <Note>It was not saved.</Note>}
    </article>
  );
}

function Judgment({ row }: { row: Row }): VNode | null {
  const scores = Object.entries(row.scores).filter(([, score]) => score !== null);
  if (scores.length === 0 && (row.judging === "off" || row.judging === "done")) return null;
  return (
    <>
      <h4>Judge</h4>
      {scores.length === 0 && <Note tone="warning">Not judged: {row.judge_error ?? "the sweep stopped first."}</Note>}
      <ul class="marks">
        {scores.map(([name, score]) => (
          <li key={name}>
            <Badge tone={score! >= 4 ? "good" : score! >= 3 ? "warning" : "bad"}>{score} of {SCALE.highest}</Badge>
            <p>
              <b>{name}:</b> {Object.hasOwn(row.judge_reasons, name) && row.judge_reasons[name]}
            </p>
          </li>
        ))}
      </ul>
      {row.judging === "unusable" && (
        <Disclosure summary="The judge's replies">
          {() => row.judge_replies.map((reply, index) => <pre key={index} class="output">{reply}</pre>)}
        </Disclosure>
      )}
    </>
  );
}
