import { argumentsOf } from "../../call.ts";
import type { Dialect } from "./dialect.ts";

export const pydanticAi: Dialect = {
  name: "pydantic-ai",
  readPart(part, type, log) {
    if (part.part_kind === undefined) return false;
    const id = part.tool_call_id ?? part.tool_name;
    if (type.endsWith("tool-call")) log.add(part.tool_name, argumentsOf(part.args), id);
    else if (type.endsWith("tool-return")) log.result(id, (part.outcome ?? "success") !== "success", part.content);
    // A retry with no tool's name is about the model's text.
    else if (type === "retry-prompt" && part.tool_name) log.result(id, true, part.content);
    else return false;
    return true;
  },
};
