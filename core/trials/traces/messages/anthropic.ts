import { argumentsOf } from "../../call.ts";
import { fieldsOf, idOf } from "../fields.ts";
import type { Dialect } from "./dialect.ts";

export const anthropic: Dialect = {
  name: "Anthropic Messages",
  readPart(part, type, log) {
    if (["tool_use", "server_tool_use", "mcp_tool_use"].includes(type)) {
      // Inspect AI keeps a provider's call and its result in one block of the same type.
      const call = log.add(part.name, argumentsOf(part.input ?? part.arguments), part.id);
      log.settle(call, part.error, part.result);
      return true;
    }
    if (!type.endsWith("tool_result") || !("tool_use_id" in part)) return false;
    // The provider's own tools have no is_error: their content is an error object.
    log.result(part.tool_use_id, part.is_error || idOf(fieldsOf(part.content).type).endsWith("_error"), part.content);
    return true;
  },
};
