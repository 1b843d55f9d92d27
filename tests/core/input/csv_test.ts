import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { readData } from "../../../core/input/data.ts";
import { SEEDED } from "../../support/assert.ts";
import { damaged, readOrRefused } from "../../support/fuzz.ts";

const read = (text) => readData({ kind: "text", name: "a.csv", text }, { columns: ["id", "full_text"] });

Deno.test("a sheet reads back under any separator, title, spelling and order of its header", () => {
  const cell = fc.string({ unit: fc.constantFrom(...",;|\t\n\"' é😀a1") });
  const sheet = fc.record({
    rows: fc.array(fc.record({ id: cell.map((id) => `x${id}`), full_text: cell, note: cell })),
    columns: fc.shuffledSubarray(["id", "full_text", "note"], { minLength: 3 }),
    spelt: fc.constantFrom((name) => name, (name) => ` ${name.toUpperCase().replace("_", " ")}`),
    note: fc.constantFrom("note", 'note, or "why"', "note;\nid"),
    title: fc.constantFrom("", "\uFEFF", "Cases, by id\n\n", "sep=;\n"),
    options: fc.record({
      delimiter: fc.constantFrom(...",;|\t"),
      record_delimiter: fc.constantFrom("\n", "\r\n", "\r"),
      quoted: fc.boolean(),
    }),
  });
  return fc.assert(
    fc.asyncProperty(sheet, async ({ rows, columns, spelt, note, title, options }) => {
      const cells = [
        columns.map((name) => spelt(name.replace("note", note))),
        ...rows.map((row) => columns.map((name) => row[name])),
      ];
      const { value } = await read(title + stringify(cells, { ...options, quoted_match: /[\n;]/ }));
      assert.deepEqual(value.map(Object.values), cells.slice(1));
      assert.deepEqual(value.map(({ id }) => id), rows.map(({ id }) => id));
    }),
    SEEDED,
  );
});

Deno.test("a damaged sheet is read or refused, and never crashes", () =>
  fc.assert(
    fc.asyncProperty(damaged('Title\n,id,full text\n0,a,"b,\n""c"""\n1,d,e\n', ',;|\t\n\r" x'), async (text) => {
      (await readOrRefused(() => read(text)))?.placeOf([1]);
    }),
    SEEDED,
  ));

Deno.test("a code fence around a sheet is no row", async () => {
  assert.deepEqual((await read("```csv\nid,full_text\na,b\n```\n")).value, [{ id: "a", full_text: "b" }]);
});
