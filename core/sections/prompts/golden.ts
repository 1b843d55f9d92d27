import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import type { RunContext } from "../../input/context.ts";
import { type Data, readData } from "../../input/data.ts";
import { idField, tagFields, tagsOf, uniqueBy } from "../../input/fields.ts";
import type { Source } from "../../input/source.ts";
import { located, type Problem, validate } from "../../input/validate.ts";
import { remembered } from "../../matching/remembered.ts";
import { digestOfChecks, meaningOf } from "./checks/digest.ts";
import { checkList, compileCheck, type CompiledCheck, oneCheck } from "./checks/list.ts";
import { casesOfSheet, isTextCheck, noteColumns } from "./golden_sheet.ts";
import { textOf } from "./outputs.ts";

export interface GoldenCase {
  id: string;
  input?: string;
  /** The input before it became text, whose fields a target may use. */
  writtenInput?: unknown;
  tags?: string[];
  digest: string;
  checks: CompiledCheck[];
}

type Written<Item> = { id: string; input?: unknown; checks: Item[] } & Parameters<typeof tagsOf>[0];

function casesWith<Item>(checks: z.ZodType<Item[]>): z.ZodType<Written<Item>[]> {
  const input = z.unknown().optional().describe("What the model was asked. Reports show it, and the judge reads it.");
  return z.array(z.strictObject({ id: idField, input, checks, ...tagFields }))
    .min(1, "the golden set is empty, so it would check nothing. Add a case.").superRefine(uniqueBy("id"));
}

export const goldenSet = casesWith(checkList);
const outline = casesWith(z.array(z.unknown()).min(1));

type Prepared = CompiledCheck & { meaning: string };

export async function readGolden(source: Source, context: RunContext): Promise<GoldenCase[]> {
  const file = await readData(source, { columns: ["id"], isText: isTextCheck });
  const data = caseList(file);
  // Cases share most of their checks, so each distinct one is validated and compiled once. Only at a fault is the
  // whole set validated, which finds every problem and its place.
  const prepared = remembered<Promise<Prepared>>();
  const prepare = async (written: unknown): Promise<Prepared> => {
    const check = oneCheck.parse(written);
    return { ...await compileCheck(check), meaning: meaningOf(check) };
  };
  const cases: GoldenCase[] = [];
  const problems: Problem[] = [];
  let checkCount = 0;
  for (
    const { id, input, checks: written, ...tagged } of outline.safeParse(data.value).data ?? validate(goldenSet, data)
  ) {
    const checks: Prepared[] = [];
    for (const [index, check] of written.entries()) {
      try {
        checks.push(await prepared(JSON.stringify(check), () => prepare(check)));
      } catch (error) {
        if (error instanceof z.ZodError) validate(goldenSet, data);
        if (!(error instanceof InputError)) throw error;
        problems.push({ path: [cases.length, "checks", index], message: error.message });
      }
    }
    cases.push({
      id,
      input: textOf(input),
      writtenInput: input,
      tags: tagsOf(tagged),
      digest: digestOfChecks(checks),
      checks,
    });
    checkCount += checks.length;
  }
  if (problems.length > 0) throw located(data, problems);
  const notes = file.format === "csv" ? noteColumns(file) : [];
  const unread = notes.length > 0 ? `; not checked: ${notes.join(", ")}` : "";
  context.onRead?.(source.name, `${count(cases.length, "golden case")} with ${count(checkCount, "check")}${unread}`);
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
      "or a CSV with the column id and one for each type of check.",
  );
}

function isCase(item: unknown): boolean {
  return isRecord(item) && ["id", "input", "checks"].some((key) => key in item);
}
