import { InputError } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import { type Arguments, argumentsOf } from "../call.ts";
import { isError } from "../failure.ts";
import { type Fields, isFailedStatus } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { refuseSignsOfCalls } from "./unknown_calls.ts";

const ARGUMENT_KEYS = ["args", "arguments", "input", "tool_input", "params", "parameters"];
const ERROR_KEYS = ["error", "isError", "is_error"];
const OTHER_KEYS = ["tool", "turn", "id", "status", "success", "result", "output", ...ERROR_KEYS];

/** `[{tool, args}]`, with `turn` and `error` where they are known. */
export const ownFormat: TraceFormat = {
  name: "evalsmith",
  recognises: (items) => items.length === 0 || typeof items[0].tool === "string" && !("role" in items[0]),
  read(items, log) {
    for (const item of items) {
      log.at = item;
      log.startTurn(item.turn ?? undefined);
      const hasFailed = isFailedStatus(item.status) ||
        !/^(?:true|yes|1)$/i.test(String(item.success ?? item.ok ?? true)) ||
        ERROR_KEYS.some((key) => isError(item[key]));
      log.settle(log.add(item.tool, argumentsIn(item)), hasFailed, item.result ?? item.output);
      for (const key in item) {
        if (ARGUMENT_KEYS.includes(key) || OTHER_KEYS.includes(key)) continue;
        if (Array.isArray(item[key])) refuseSignsOfCalls(item[key], log.inner());
        else if (isRecord(item[key])) noteNestedCall(item[key], log);
      }
    }
  },
};

/** An object may be only the SDK's copy of the same call, so it matters as text that looks like a call does. */
function noteNestedCall(nested: Fields, log: CallLog): void {
  try {
    refuseSignsOfCalls(nested, log, true);
  } catch (fault) {
    if (!(fault instanceof InputError)) throw fault;
    log.textCalls.push({ text: JSON.stringify(nested), fault });
  }
}

function argumentsIn(item: Fields): Arguments {
  const key = ARGUMENT_KEYS.find((key) => item[key] !== undefined);
  if (key) return item[key] === null ? {} : argumentsOf(item[key]);
  // A key that we do not know may hold them, so "no arguments" would be a guess.
  return Object.keys(item).every((key) => OTHER_KEYS.includes(key)) ? { args: {} } : {};
}
