import * as z from "zod";
import { countKeys, isFilled, isRecord, parsedOrNothing } from "../../base/values.ts";
import { parseJson } from "../../input/json.ts";
import { LIMITS } from "../../input/limits.ts";
import { unlessRefused } from "../../input/parsed.ts";
import { type Likeness, mismatches, mismatchText, preview } from "../../matching/json.ts";
import { compileSchema } from "../../matching/json_schema.ts";
import { acceptsEverything, schemaField } from "../../matching/schema_keywords.ts";
import { jsonCell } from "./cells.ts";
import { cannotFail, type CheckType, checkType, type Finding, valueField } from "./check.ts";
import { excerpt } from "./excerpt.ts";

/** A long list that is wrong throughout has an error for every item. */
const LISTED_ERRORS = 100;

const unwrap = z.boolean().default(false);
const schema = schemaField.refine((schema) => !acceptsEverything(schema), cannotFail("the schema accepts any JSON"));
const subset = valueField.refine((value) => !isRecord(value) || isFilled(value), cannotFail("{} is in every object"));

export const JSON_CHECKS = [
  checkType("json_schema", { schema, unwrap }, {
    summary: "The output is JSON that satisfies the schema.",
    fromCell: (cell) => ({ schema: jsonCell(cell) }),
    async compile({ schema, unwrap }) {
      const errorsIn = await compileSchema(schema);
      const test = (value: unknown): Finding => {
        const errors = errorsIn(value);
        const describe = (): string => {
          if (errors.length === 0) return `${preview(value)} satisfies the schema`;
          const listed = errors.slice(0, LISTED_ERRORS).map(mismatchText).join("; ");
          return errors.length > LISTED_ERRORS ? `${listed}; and ${errors.length - LISTED_ERRORS} more` : listed;
        };
        return { holds: errors.length === 0, describe };
      };
      return (output) => onJson(output, unwrap, false, test);
    },
  }),
  likenessCheck("json_equals", "equal", "The output is JSON equal to the value."),
  likenessCheck("json_subset", "subset", "The output is JSON with at least the value's keys."),
];

function likenessCheck(type: string, likeness: Likeness, summary: string): CheckType {
  return checkType(type, { value: likeness === "equal" ? valueField : subset, unwrap }, {
    summary,
    fromCell: (cell) => ({ value: jsonCell(cell) }),
    compile: ({ value, unwrap }) => (output) =>
      // Broken JSON may well hold the value, so it must not pass the reversed check.
      onJson(output, unwrap, undefined, (actual) => {
        const [mismatch] = mismatches(value, actual, likeness);
        const describe = (): string =>
          mismatch ? mismatchText(mismatch) : `${preview(actual)} matches ${preview(value)}`;
        return { holds: !mismatch, describe };
      }),
  });
}

type ValueTest = (value: unknown) => Finding;

/** Tests the JSON in an output. `otherwise` is the result if it is not JSON. */
function onJson(output: string, unwrap: boolean, otherwise: Finding["holds"], test: ValueTest): Finding {
  const text = output.trim();
  const whole = parsedOrNothing(text);
  const blocks = whole === undefined ? fencedBlocks(text) : [];
  if (blocks.length > 1) return unreadable(`${blocks.length} code fences, where one is wanted, in ${excerpt(text)}`);
  const [json = text] = blocks;
  // Unlike the files people write, an output may have no comments or trailing commas: a program will parse it.
  const value = blocks.length === 0 ? whole : parsedOrNothing(json);
  if (value === undefined) {
    return { holds: otherwise, describe: () => `not valid JSON: ${excerpt(json, faultAt(json))}` };
  }
  if (blocks.length > 0 && !unwrap) {
    return unreadable(`the JSON is inside a code fence (\`\`\`). Set unwrap: true to accept it. ${excerpt(text)}`);
  }
  if (json.length > LIMITS.nesting && countKeys(value, LIMITS.nesting) === undefined) {
    return unreadable(`nested deeper than ${LIMITS.nesting} levels`);
  }
  const exact = /\d{16}/.test(json) ? unlessRefused(() => parseJson(json, "")) : value;
  return exact === undefined ? unreadable(`a key is a duplicate in ${excerpt(json)}`) : test(exact);
}

function faultAt(json: string): number | undefined {
  try {
    JSON.parse(json);
  } catch (error) {
    return Number(/position (\d+)/.exec(String(error))?.[1] ?? 0);
  }
}

/** A fence inside a JSON string is followed by more of the string, and a closing one is not. */
function fencedBlocks(output: string): string[] {
  const blocks: string[] = [];
  const opening = /(?<!`)`{3,}(?:json\w*|[a-z]*(?=\s*\n))?/gi;
  const closing = /(?<!`)`{3,}[ \t]*$/gm;
  while (opening.test(output)) {
    closing.lastIndex = opening.lastIndex;
    const end = closing.exec(output);
    blocks.push(output.slice(opening.lastIndex, end?.index).trim());
    if (!end) break;
    opening.lastIndex = closing.lastIndex;
  }
  return blocks;
}

function unreadable(reason: string): Finding {
  return { holds: undefined, describe: () => reason };
}
