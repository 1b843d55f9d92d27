import type { VNode } from "preact";
import { clip } from "../../../base/text.ts";
import type { Message, TimedCall } from "../../../trials/trial.ts";
import { Badge, Disclosure } from "../parts/basics.tsx";
import { wholeNumber } from "../parts/words.ts";
import { OUTCOMES } from "./questions.ts";

/** Tool results and system prompts run to pages, and would bury the calls between them. */
const PREVIEW_LENGTH = 400;

/** `calls` has a record for each of the results, in order. */
export function Transcript(
  { messages, calls = [] }: { messages: readonly Message[]; calls?: readonly TimedCall[] },
): VNode {
  const results = messages.filter(({ role }) => role === "tool");
  const records = new Map(results.length === calls.length ? results.map((one, index) => [one, calls[index]]) : []);
  return (
    <ol class="transcript">
      {messages.map((message, index) => <Entry key={index} message={message} record={records.get(message)} />)}
    </ol>
  );
}

/** A sweep ends a result that it cut with a line that tells the model the true size. */
function sizeOfCut(content: string): { seen: number; whole: number } | undefined {
  const notice = /…?\n\[truncated: the result has (\d+) characters\]$/.exec(content);
  return notice ? { seen: notice.index, whole: Number(notice[1]) } : undefined;
}

function Entry({ message, record }: { message: Message; record: TimedCall | undefined }): VNode {
  const isResult = message.role === "tool";
  const size = isResult ? sizeOfCut(message.content) : undefined;
  // A server may take arguments that do not fit its schema, so a call can fail with no error.
  const fault = (record && OUTCOMES[record.outcome]) ?? (isResult && message.is_error && "error");
  return (
    <li class={isResult ? "result" : undefined}>
      <small>
        {isResult ? `result of ${message.name}` : message.role}
        {record && ` · ${wholeNumber(record.seconds * 1000)} ms`}
      </small>{" "}
      {fault && <Badge tone="bad">{fault}</Badge>}{" "}
      {size && <Badge tone="warning">cut to {wholeNumber(size.seen)} of {wholeNumber(size.whole)} characters</Badge>}
      <LongText content={message.content} isResult={isResult} summary={size && "All that the model saw"} />
      {message.role === "assistant" &&
        message.tool_calls?.map(({ function: call }, index) => (
          <pre key={index} class="call"><b>{call.name}</b> {call.arguments}</pre>
        ))}
    </li>
  );
}

/** The start of a text, which opens to all of it. */
export function LongText(
  { content, isResult, summary }: { content: string; isResult: boolean; summary?: string },
): VNode {
  const text = (shown: string): VNode => isResult ? <pre>{shown}</pre> : <p class="prose" dir="auto">{shown}</p>;
  return (
    <>
      {content && <div class="preview">{text(clip(content, PREVIEW_LENGTH))}</div>}
      {content.length > PREVIEW_LENGTH && (
        <Disclosure summary={summary ?? `All ${wholeNumber(content.length)} characters`}>
          {() =>
            text(content)}
        </Disclosure>
      )}
    </>
  );
}
