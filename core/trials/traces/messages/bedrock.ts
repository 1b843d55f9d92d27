import { isRecord } from "../../../base/values.ts";
import { argumentsOf } from "../../call.ts";
import { saysError } from "../fields.ts";
import type { Dialect } from "./dialect.ts";

export const bedrock: Dialect = {
  name: "Bedrock Converse",
  readPart({ toolUse, toolResult }, _type, log) {
    if (isRecord(toolUse)) log.add(toolUse.name, argumentsOf(toolUse.input), toolUse.toolUseId);
    else if (isRecord(toolResult)) log.result(toolResult.toolUseId, saysError(toolResult.status), toolResult.content);
    else return false;
    return true;
  },
};
