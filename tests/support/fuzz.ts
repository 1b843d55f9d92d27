import assert from "node:assert/strict";
import * as fc from "fast-check";

/** The text after up to three edits, each of which removes a few characters and inserts a few of `alphabet`. */
export function damaged(text, alphabet) {
  const inserted = fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 3 });
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(4), inserted), { minLength: 1, maxLength: 3 });
  const edit = (before, [at, removed, added]) => before.slice(0, at) + added + before.slice(at + removed);
  return fc.noBias(edits).map((list) => list.reduce(edit, text));
}

/** The bytes with a short run of them overwritten. 0xff, which makes a count huge, is the most frequent. */
export function damagedBytes(bytes) {
  const run = fc.array(fc.oneof(fc.constant(0xff), fc.nat(255)), { minLength: 1, maxLength: 5 });
  return fc.noBias(fc.tuple(fc.nat(bytes.length - 5), run)).map(([at, written]) => {
    const copy = bytes.slice();
    copy.set(written, at);
    return copy;
  });
}

/** What `read` gives, or `undefined` if it throws an InputError. Any other error fails the test. */
export async function readOrRefused(read) {
  try {
    return await read();
  } catch (error) {
    assert.equal(error.name, "InputError", error.stack);
  }
}

/** A JSON value as Python's `repr` writes it. NumPy has white space for the `separator` of a list's items. */
export function pythonRepr(value, separator = ", ") {
  const repr = (inner) => pythonRepr(inner, separator);
  if (typeof value === "string") return quoted(value);
  if (Array.isArray(value)) return `[${value.map(repr).join(separator)}]`;
  if (value === null || typeof value !== "object") {
    return { null: "None", true: "True", false: "False" }[value] ?? JSON.stringify(value);
  }
  return `{${Object.entries(value).map(([key, inner]) => `${quoted(key)}: ${repr(inner)}`).join(", ")}}`;
}

function quoted(text) {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = (character) => {
    const hex = character.codePointAt(0).toString(16);
    const byNumber = hex.length <= 2 ? `x${hex.padStart(2, "0")}` : hex.length <= 4 ? `u${hex.padStart(4, "0")}` : "";
    return `\\${{ "\n": "n", "\r": "r", "\t": "t" }[character] ?? (byNumber || `U${hex.padStart(8, "0")}`)}`;
  };
  return mark + text.replaceAll("\\", "\\\\").replaceAll(mark, `\\${mark}`).replace(/\p{C}/gu, escaped) + mark;
}
