import { claudeFormat } from "./claude_code.ts";
import { codexFormat } from "./codex.ts";
import { inspectLogFormat } from "./inspect_log.ts";
import type { TraceFormat } from "./log.ts";
import { mcpFormat } from "./mcp.ts";
import { conversationFormat } from "./messages/conversation.ts";
import { ownFormat } from "./own.ts";
import { spansFormat } from "./spans/spans.ts";
import { streamFormat } from "./streams.ts";

/** The first that recognises a file reads it. Conversations come last, as the others hold messages too. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
  ownFormat,
  // Bare messages are the commonest, so the others need not each scan them.
  { ...conversationFormat, recognises: (items) => items.every(({ role }) => typeof role === "string") },
  mcpFormat,
  codexFormat,
  claudeFormat,
  inspectLogFormat,
  spansFormat,
  streamFormat,
  conversationFormat,
];
