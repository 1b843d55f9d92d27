import { isRecord } from "../../base/values.ts";
import { claudeCodeFormat } from "./claude_code.ts";
import type { Fields } from "./fields.ts";
import type { TraceFormat } from "./format.ts";

/** The Python SDK's dataclasses, as `asdict` leaves them: Claude Code's messages with no role and no block types. */
export const claudeAgentSdkFormat: TraceFormat = {
  names: ["Claude Agent SDK"],
  recognises: (items) => items.some((item) => "parent_tool_use_id" in item && "content" in item),
  read(items, log) {
    const lines = items.filter((item) => "content" in item).map((item) => {
      const content = [item.content].flat(Infinity).map((block) => isRecord(block) ? typed(block) : block);
      return { type: "model" in item ? "assistant" : "user", message: { id: item.message_id, content } };
    });
    claudeCodeFormat.read(lines, log);
  },
};

function typed(block: Fields): Fields {
  if ("tool_use_id" in block) return { ...block, type: "tool_result" };
  return "name" in block || "input" in block ? { ...block, type: "tool_use" } : block;
}
