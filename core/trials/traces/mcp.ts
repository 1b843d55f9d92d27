import { quote } from "../../base/error.ts";
import { argumentsOf } from "../call.ts";
import { type Fields, fieldsOf, idOf } from "./fields.ts";
import type { TraceFormat } from "./log.ts";

/** JSON-RPC messages in both directions. Calls that are in flight together share a turn. */
export const mcpFormat: TraceFormat = {
  name: "MCP JSON-RPC",
  // Other protocols use JSON-RPC too, and a log of replies alone shows no calls.
  recognises: (items) => items.some(({ jsonrpc, method }) => jsonrpc && /^(?:tools\/|initialize$)/.test(idOf(method))),
  read(items, log) {
    const answered = new Set(items.filter(isReply).map(keyOf));
    for (const item of items) {
      log.at = item;
      if (isReply(item)) {
        // A reply to a request that was not logged need not be a tool's.
        if (log.awaits(keyOf(item))) log.result(keyOf(item), item.error ?? fieldsOf(item.result).isError, item.result);
      } else if (typeof item.method !== "string") {
        throw log.refusal("not a JSON-RPC message, unlike the other lines. Log the bare messages, one per line.");
      } else if (item.method === "tools/call") {
        const { name, arguments: args } = fieldsOf(item.params);
        log.add(name, argumentsOf(args), keyOf(item));
        if (!answered.has(keyOf(item))) log.startTurn();
      } else if (item.method !== "prompts/get" && "arguments" in fieldsOf(item.params)) {
        throw log.unknownCall(`the method ${quote(item.method, 40)}`);
      } else if (item.id !== undefined) {
        // The server numbers its own requests, so a reply to one may carry the id of a call.
        log.awaitResult(keyOf(item), { tool: item.method, turn: -1 });
      }
    }
  },
};

function isReply(item: Fields): boolean {
  return typeof item.method !== "string" && ("result" in item || "error" in item);
}

function keyOf({ id }: Fields): string {
  return `${typeof id} ${idOf(id)}`;
}
