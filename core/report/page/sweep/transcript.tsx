import type { VNode } from "preact";
import type { Message } from "../../../sections/sweep/row.ts";
import { clip } from "../../../base/text.ts";
import { Badge, Disclosure } from "../parts/basics.tsx";
import { wholeNumber } from "../parts/words.ts";

/** Tool results and system prompts run to pages, and would bury the calls between them. */
const PREVIEW_LENGTH = 400;

export function Transcript({ messages }: { messages: readonly Message[] }): VNode {
  return <ol class="transcript">{messages.map((message, index) => <Turn key={index} message={message} />)}</ol>;
}

/** A sweep ends a result that it cut with a line that tells the model the true size. */
function sizeOfCut(content: string): { seen: number; whole: number } | undefined {
  const notice = /…?\n\[truncated: the result has (\d+) characters\]$/.exec(content);
  return notice ? { seen: notice.index, whole: Number(notice[1]) } : undefined;
}

function Turn({ message }: { message: Message }): VNode {
  const isResult = message.role === "tool";
  const text = (content: string): VNode => isResult ? <pre>{content}</pre> : <p class="prose" dir="auto">{content}</p>;
  const { content } = message;
  const size = isResult ? sizeOfCut(content) : undefined;
  return (
    <li class={isResult ? "result" : undefined}>
      <small>{isResult ? `result of ${message.name}` : message.role}</small>{" "}
      {isResult && message.is_error && <Badge tone="bad">error</Badge>}{" "}
      {size && <Badge tone="warning">cut to {wholeNumber(size.seen)} of {wholeNumber(size.whole)} characters</Badge>}
      {content && <div class="preview">{text(clip(content, PREVIEW_LENGTH))}</div>}
      {content.length > PREVIEW_LENGTH && (
        <Disclosure summary={size ? "All that the model saw" : `All ${wholeNumber(content.length)} characters`}>
          {() =>
            text(content)}
        </Disclosure>
      )}
      {message.role === "assistant" &&
        message.tool_calls?.map(({ function: call }, index) => (
          <pre key={index} class="call"><b>{call.name}</b> {call.arguments}</pre>
        ))}
    </li>
  );
}
