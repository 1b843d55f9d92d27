import type { VNode } from "preact";
import type { Message } from "../../../sections/sweep/row.ts";
import { clip } from "../../../base/text.ts";
import { Badge, Disclosure } from "../parts/basics.tsx";

/** Tool results and system prompts run to pages, and would bury the calls between them. */
const PREVIEW_LENGTH = 400;

export function Transcript({ messages }: { messages: readonly Message[] }): VNode {
  return <ol class="transcript">{messages.map((message, index) => <Turn key={index} message={message} />)}</ol>;
}

function Turn({ message }: { message: Message }): VNode {
  const isResult = message.role === "tool";
  const text = (content: string): VNode => isResult ? <pre>{content}</pre> : <p class="prose" dir="auto">{content}</p>;
  const { content } = message;
  return (
    <li class={isResult ? "result" : undefined}>
      <small>{isResult ? `result of ${message.name}` : message.role}</small>{" "}
      {isResult && message.is_error && <Badge tone="bad">error</Badge>}
      {content && <div class="preview">{text(clip(content, PREVIEW_LENGTH))}</div>}
      {content.length > PREVIEW_LENGTH && (
        <Disclosure summary={`All ${content.length.toLocaleString("en")} characters`}>{() => text(content)}</Disclosure>
      )}
      {message.role === "assistant" &&
        message.tool_calls?.map(({ function: call }, index) => (
          <pre key={index} class="call"><b>{call.name}</b> {call.arguments}</pre>
        ))}
    </li>
  );
}
