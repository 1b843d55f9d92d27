import { argumentsOf } from "../../call.ts";
import type { Dialect } from "./dialect.ts";

/** Entries of `tool_calls` in Inspect AI, where `function` is the tool's name. */
export const inspect: Dialect = {
  name: "Inspect AI",
  readPart(part, _type, log) {
    if (typeof part.function !== "string" || !("arguments" in part)) return false;
    log.settle(log.add(part.function, argumentsOf(part.arguments), part.id), part.parse_error, undefined);
    return true;
  },
};
