import type { CheckType } from "./check.ts";
import { jsonEquals, jsonSchema, jsonSubset } from "./json.ts";
import { correct, grounded, rubric } from "./judged.ts";
import { number } from "./number.ts";
import { length, wordCount } from "./size.ts";
import { contains, containsAll, containsAny, exact, regex, startsWith } from "./text.ts";

const TYPES: readonly CheckType[] = [
  exact,
  contains,
  containsAny,
  containsAll,
  startsWith,
  regex,
  jsonSchema,
  jsonEquals,
  jsonSubset,
  number,
  length,
  wordCount,
  rubric,
  grounded,
  correct,
];

export const CHECK_TYPES: ReadonlyMap<string, CheckType> = new Map(
  TYPES.map((type) => [type.schema.shape.type.value, type]),
);
