import { claudeAgentSdkFormat, claudeCodeFormat } from "./claude_code.ts";
import { codexFormat } from "./codex.ts";
import { inspectLogFormat } from "./inspect_log.ts";
import type { TraceFormat } from "./log.ts";
import { mcpFormat } from "./mcp.ts";
import { conversationFormat, messagesFormat } from "./messages/conversation.ts";
import { ownFormat } from "./own.ts";
import { spansFormat } from "./spans/spans.ts";
import { STREAM_FORMATS } from "./streams.ts";

/** The first that recognises a file reads it. Conversations come last, as the others hold messages too. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
  ownFormat,
  messagesFormat,
  mcpFormat,
  codexFormat,
  claudeCodeFormat,
  claudeAgentSdkFormat,
  inspectLogFormat,
  spansFormat,
  ...STREAM_FORMATS,
  conversationFormat,
];
