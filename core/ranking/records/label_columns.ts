import { InputError, quote } from "../../base/error.ts";
import { unpacked } from "../../input/lists.ts";
import { NAMES, plainName, type Role, stemOf } from "../../input/names.ts";
import type { Fields } from "./records.ts";

function isNumbered(name: string): boolean {
  return stemOf(name) !== plainName(name);
}

/**
 * The names of a record's lists of labels, where numbered columns continue one another, as "relevant docs 2" does
 * "relevant docs". Gives `undefined` when none is numbered. `single` is the role of a column with one label.
 */
export function numberedLists(record: Fields, list: Role, single: Role): string[] | undefined {
  // Beside single documents, a column that is called "relevant" is their grade.
  const lists = record.names.all(list).filter((name) => name !== record.names.get("grade"));
  const columns = [...lists, ...record.names.all(single)];
  const names = Object.keys(record.values);
  // "relevant 2" could be more documents or a second grade.
  const isInDoubt = list === "relevant" && names.some((name) => /^relevant\W*\d/i.test(name.replaceAll("_", "")));
  if (!isInDoubt && !columns.some(isNumbered)) return undefined;

  const kinds = new Set(columns.map((name) => stemOf(name).replace(/s$/, "")));
  const grades = names.filter((name) => {
    if (NAMES.grade.includes(stemOf(name))) return isNumbered(name);
    return list === "relevant" && NAMES.gradeList.includes(stemOf(name)) &&
      Array.isArray(unpacked(record.values[name]));
  });
  if (kinds.size === 1 && grades.length === 0) return lists;
  throw new InputError(
    `cannot tell how to combine the labels in ${[...columns, ...grades].map((name) => quote(name)).join(", ")}. ` +
      "Write a row for each label, or keep them in one column.",
  );
}
