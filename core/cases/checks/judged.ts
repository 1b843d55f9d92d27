import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { asText } from "../../base/values.ts";
import { checkType, someText } from "./check.ts";

const NEEDS = "Needs --live or a recording.";

export const JUDGED_CHECKS = [
  checkType("rubric", { value: someText }, {
    summary: `A judge model finds that the output meets the value. ${NEEDS}`,
    compile: ({ value }) => ({ kind: "rubric", text: value.trim() }),
  }),
  checkType("grounded", {}, {
    summary: `A judge model finds every claim supported by the output's context. ${NEEDS}`,
    fromCell(cell) {
      if (/^(?:yes|y|true|x|1|1\.0|[✓✔☑]\ufe0f?)$/i.test(cell)) return {};
      if (/^(?:no|n|false|0|0\.0|-)$/i.test(cell)) return undefined;
      throw new InputError(`cannot read ${quote(cell)}. Write yes or no. The context goes with the outputs.`);
    },
    compile: () => ({ kind: "grounded" }),
  }),
  checkType("correct", { value: z.union([someText, z.number()]) }, {
    summary: `A judge model finds that the output agrees with the value, a reference answer. ${NEEDS}`,
    compile: ({ value }) => ({ kind: "correct", text: asText(value)!.trim() }),
  }),
];

export function isJudgedCheck(type: string): boolean {
  return JUDGED_CHECKS.some(({ name }) => name === type);
}
