import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { cannotFail, checkSchema, type CheckType, checkType } from "./check.ts";

export const rubric: CheckType = checkType({
  summary: "A judge model finds that the output meets the value. Needs --live or a recording.",
  schema: checkSchema("rubric", { value: z.string().regex(/\S/, cannotFail("the rubric is blank")) }),
  compile: ({ value }) => ({ kind: "rubric", text: value.trim() }),
});

export const grounded: CheckType = checkType({
  summary: "A judge model finds every claim supported by the output's context. Needs --live or a recording.",
  schema: checkSchema("grounded", {}),
  fromCell: (cell) => {
    if (/^(?:yes|y|true|x|1|1\.0|[✓✔☑]\ufe0f?)$/i.test(cell)) return {};
    if (/^(?:no|n|false|0|0\.0|-)$/i.test(cell)) return undefined;
    throw new InputError(
      `cannot read ${quote(cell)}. Write yes, or leave it empty. The context goes with the outputs.`,
    );
  },
  compile: () => ({ kind: "grounded" }),
});

export const correct: CheckType = checkType({
  summary:
    "A judge model finds that the output agrees with the value, a reference answer. Needs --live or a recording.",
  schema: checkSchema("correct", {
    value: z.union([z.string().regex(/\S/, cannotFail("the reference answer is blank")), z.number()]),
  }),
  compile: ({ value }) => ({ kind: "correct", text: String(value).trim() }),
});

export function isJudgedCheck(type: string): boolean {
  return type === "rubric" || type === "grounded" || type === "correct";
}
