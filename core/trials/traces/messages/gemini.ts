import { isFilled, isRecord } from "../../../base/values.ts";
import { argumentsOf } from "../../call.ts";
import { fieldsOf, idOf } from "../fields.ts";
import type { Dialect } from "./dialect.ts";

/** The name for code that the provider runs itself. */
const CODE = "code_execution";

export const gemini: Dialect = {
  name: "Gemini",
  readPart(part, _type, log) {
    const call = part.functionCall ?? part.function_call;
    const reply = part.functionResponse ?? part.function_response;
    const code = part.executableCode ?? part.executable_code;
    const run = part.codeExecutionResult ?? part.code_execution_result;
    if (isRecord(call)) {
      if ([call.willContinue, call.will_continue, call.partialArgs, call.partial_args].some(isFilled)) {
        throw log.refusal("a fragment of a streamed Gemini call. Save the chat history instead.");
      }
      // Either side may lack the id, and then a result has only the name to go by.
      log.awaitResult(`name ${idOf(call.name)}`, log.add(call.name, argumentsOf(call.args), call.id || undefined));
    } else if (isRecord(reply)) {
      const response = fieldsOf(reply.response);
      log.result(
        reply.id && log.awaits(reply.id) ? reply.id : `name ${idOf(reply.name)}`,
        isFilled(response.error) || response.isError,
        reply.response,
      );
    } else if (isRecord(code)) log.add(CODE, { args: code }, CODE);
    else if (isRecord(run)) log.result(CODE, run.outcome !== "OUTCOME_OK", run.output);
    else return false;
    return true;
  },
};
