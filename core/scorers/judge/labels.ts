import { InputError, quote } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { asText } from "../../base/values.ts";
import { checkList, compileCheck } from "../../cases/checks/list.ts";
import type { RunContext } from "../../input/context.ts";
import { readData } from "../../input/data.ts";
import { isBlank, unpacked } from "../../input/lists.ts";
import type { Source } from "../../input/source.ts";
import { fieldsOf } from "../../trials/traces/fields.ts";
import { askedOnly, type Example, type Question } from "./examples.ts";
import { finalAnswer } from "./material.ts";

const WORDS = new Map(
  Object.entries({ pass: "pass", yes: "pass", true: "pass", fail: "fail", no: "fail", false: "fail" }),
);
const PAIR_WORDS = new Map(Object.entries({ 1: "1", a: "1", 2: "2", b: "2" }));
const CHECKS_FORM = 'as in [{"type": "grounded"}]';

interface LabelReading {
  passLabel?: string;
  pairs?: boolean;
  /** Asked of every row, whatever it says. "correct" asks about each row's reference. */
  asked?: Question | "correct";
  /** Asked of a row that has no `checks`. */
  usual?: Question;
}

/** Reads outputs with people's labels. Other columns are ignored. */
export async function readLabelled(source: Source, reading: LabelReading, context: RunContext): Promise<Example[]> {
  const [columns, words, remedy] = reading.pairs
    ? [["output_1", "output_2"], PAIR_WORDS, "Write 1 or 2, for the better output."]
    : [["output"], WORDS, "Write pass or fail, or name the label that passes with --pass-label."];
  const data = await readData(source, { columns: [...columns, "label"] });
  const passLabel = reading.passLabel?.trim().toLowerCase();
  const ids = new Set<string>();

  function exampleIn(row: Record<string, unknown>, index: number, checks?: Example["checks"]): Example {
    const lacking = isBlank(row.label) ? "label" : columns.find((name) => row[name] === undefined);
    if (lacking) throw lacks(lacking);
    const word = textOf(row.label)!.trim().toLowerCase();
    const label = passLabel === undefined ? words.get(word) : word === passLabel ? "pass" : "fail";
    if (!label) throw new InputError(`cannot read the label ${quote(textOf(row.label)!)}. ${remedy}`);
    const id = textOf(row.id) ?? `row ${index + 1}`;
    if (ids.has(id)) throw new InputError(`duplicate id ${quote(id)}. Give each its own.`);
    ids.add(id);
    const question = questionOf(reading, checks, textOf(row.reference));
    const passages = isBlank(row.context) ? [] : unpacked(row.context);
    const context = (Array.isArray(passages) ? passages : [passages]).map((one) => asText(one) ?? "");
    if (context.length === 0 && question.checks.some(({ criterion }) => criterion!.kind === "grounded")) {
      throw lacks("context");
    }
    const [output, rival] = columns.map((name) => finalAnswer(textOf(row[name]) ?? ""));
    return { id, label, input: textOf(row.input), context, output, rival, ...question };
  }

  const examples: Example[] = [];
  for (const [index, written] of [data.value].flat().entries()) {
    try {
      const row = fieldsOf(written);
      examples.push(exampleIn(row, index, isBlank(row.checks) ? undefined : await judgedChecks(unpacked(row.checks))));
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${data.placeOf([index])}: ${error.message}`) : error;
    }
  }
  if (examples.length === 0) throw new InputError(`${source.name}: no rows. Add some, with an output and a label.`);
  if (passLabel !== undefined && !examples.some(({ label }) => label === "pass")) {
    throw new InputError(`${source.name}: no row has the label ${quote(reading.passLabel!)}. Check --pass-label.`);
  }
  context.onRead?.(source.name, count(examples.length, "label"));
  return examples;
}

function questionOf({ asked, usual }: LabelReading, checks?: Example["checks"], reference?: string): Question {
  const question = asked ?? (checks ? { checks } : usual);
  if (typeof question === "object") return question;
  if (reference) return askedOnly({ kind: "correct", text: reference.trim() });
  if (asked) throw lacks("reference");
  throw new InputError(
    `it does not say what was judged. Give --check, --rubric or --pairs, or add checks, ${CHECKS_FORM}.`,
  );
}

function lacks(field: string): InputError {
  return new InputError(`it has no ${field}. Add it, or say where it is with --fields ${field}=PATH.`);
}

function textOf(cell: unknown): string | undefined {
  return isBlank(cell) ? undefined : asText(cell);
}

async function judgedChecks(written: unknown): Promise<Example["checks"]> {
  const checks = await Promise.all(checkList.safeParse(written).data?.map(compileCheck) ?? []);
  if (checks.length > 0 && checks.every(({ criterion }) => criterion)) return checks;
  throw new InputError(`checks must list what the judge decides, ${CHECKS_FORM}.`);
}
