import { claudeAgentSdkFormat } from "./claude_agent_sdk.ts";
import { claudeCodeFormat } from "./claude_code.ts";
import { codexFormat } from "./codex.ts";
import { conversationFormat, messagesFormat } from "./conversation.ts";
import type { TraceFormat } from "./format.ts";
import { inspectLogFormat } from "./inspect_log.ts";
import { mcpFormat } from "./mcp.ts";
import { ownFormat } from "./own.ts";
import { spansFormat } from "./spans/spans.ts";
import { STREAM_FORMATS } from "./streams.ts";
import { requireReply } from "./unknown_calls.ts";

/** The first that recognises a file reads it. Conversations come last, as the others hold messages too. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
  ownFormat,
  withReply(messagesFormat),
  mcpFormat,
  codexFormat,
  withReply(claudeCodeFormat),
  withReply(claudeAgentSdkFormat),
  inspectLogFormat,
  spansFormat,
  ...STREAM_FORMATS,
  withReply(conversationFormat),
];

/** Only a whole trace needs a reply. The messages inside a span may be a prompt alone. */
function withReply(format: TraceFormat): TraceFormat {
  return {
    ...format,
    read(items, log) {
      format.read(items, log);
      requireReply(items, log);
    },
  };
}
