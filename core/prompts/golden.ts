import * as z from "zod";
import type { RunContext } from "../input/context.ts";
import { type Data, readData } from "../input/data.ts";
import { InputError } from "../input/error.ts";
import { idField, uniqueBy } from "../input/fields.ts";
import type { Source } from "../input/source.ts";
import { located, type Problem, validate } from "../input/validate.ts";
import { isRecord } from "../input/values.ts";
import { count } from "../report/text.ts";
import { digestOfChecks } from "./checks/digest.ts";
import { type Checker, checkList, compileChecks } from "./checks/list.ts";
import { casesOfSheet } from "./golden_sheet.ts";
import { textOf } from "./outputs.ts";

export interface GoldenCase {
  id: string;
  input?: string;
  digest: string;
  failuresOf: Checker;
}

export const goldenSet = z.array(z.strictObject({
  id: idField,
  input: z.unknown().optional().describe("What the model was asked. Reports show it, and the judge reads it."),
  checks: checkList,
})).min(1, "the golden set is empty, so it would check nothing. Add a case.").superRefine(uniqueBy("id"));

export async function readGolden(source: Source, context: RunContext): Promise<GoldenCase[]> {
  const data = caseList(await readData(source, { columns: ["id", "input"] }));
  const written = validate(goldenSet, data);
  const cases: GoldenCase[] = [];
  const problems: Problem[] = [];
  let checkCount = 0;
  for (const [index, { id, input, checks }] of written.entries()) {
    try {
      cases.push({ id, input: textOf(input), digest: digestOfChecks(checks), failuresOf: await compileChecks(checks) });
      checkCount += checks.length;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ path: [index, "checks"], message: error.message });
    }
  }
  if (problems.length > 0) throw located(data, problems);
  context.onRead?.(source.name, `${count(cases.length, "golden case")} with ${count(checkCount, "check")}`);
  return cases;
}

function caseList(data: Data): Data {
  const { value, format } = data;
  if (format === "csv") return { ...data, value: casesOfSheet(data) };
  // JSONL of one line, which only a file's name can tell from JSON.
  if (isRecord(value) && Array.isArray(value.checks)) return { ...data, value: [value] };
  if (Array.isArray(value) && (value.length === 0 || value.some(isCase))) return data;
  throw new InputError(
    `${data.source.name}: not a golden set. Write a list of {id, input, checks} (from pandas, orient="records"), ` +
      "or a CSV with the columns id, input and one for each type of check.",
  );
}

function isCase(item: unknown): boolean {
  return isRecord(item) && ["id", "input", "checks"].some((key) => key in item);
}
