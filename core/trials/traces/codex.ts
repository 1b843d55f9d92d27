import { quote } from "../../base/error.ts";
import { argumentsOf } from "../call.ts";
import { type Fields, fieldsOf, idOf } from "./fields.ts";
import type { TraceFormat } from "./log.ts";
import { isFlagged } from "./messages/parts.ts";

/** Codex's own tools are known by their item's type. Each has one argument. */
const ARGUMENT_OF = new Map([["command_execution", "command"], ["file_change", "changes"], ["web_search", "query"]]);
const NO_CALLS = ["agent_message", "reasoning", "todo_list", "error"];

/** The events of `codex exec --json`. An item is reported as it starts, and again whole as it ends. */
export const codexFormat: TraceFormat = {
  name: "Codex events",
  recognises: (events) => events.some(({ type }) => type === "thread.started" || type === "item.completed"),
  read(events, log) {
    const items = new Map<string, Fields>();
    let turn = 0;
    for (const { type, item } of events) {
      // A resumed session numbers its items from the start again.
      if (type === "turn.started") turn++;
      if (item) items.set(`${turn} ${idOf(fieldsOf(item).id) || items.size}`, fieldsOf(item));
    }
    log.at = events.at(-1);
    if (log.at!.type !== "turn.completed") {
      throw log.refusal("the last turn failed or was cut short, so calls may be missing. Run it again.");
    }
    for (const item of items.values()) {
      const type = idOf(item.type);
      const argument = ARGUMENT_OF.get(type);
      log.at = item;
      if (type === "agent_message") log.messages = { role: "assistant", content: item.text };
      if (NO_CALLS.includes(type)) continue;
      if (!argument && type !== "mcp_tool_call") throw log.unknownCall(`the item ${quote(type)}`);
      log.startTurn();
      const call = argument
        ? log.add(type, { args: { [argument]: item[argument] } })
        : log.add(item.tool, argumentsOf(item.arguments));
      log.settle(call, isFlagged(item), item.result ?? item.aggregated_output);
    }
  },
};
