import assert from "node:assert/strict";
import * as fc from "fast-check";
import { valueInCell } from "../../../core/input/lists.ts";
import { pythonLiteral } from "../../../core/input/python_literal.ts";
import { SEEDED } from "../../support/assert.ts";
import { damaged, pythonRepr } from "../../support/fuzz.ts";

/** What Python 3.11, NumPy 2 and pandas write. */
const READ = [
  [`["it's", 'a\\n\\x00\\u200b\\U000e0001', None, True]`, ["it's", "a\n\0\u200b\u{e0001}", null, true]],
  ["('a',)", ["a"]],
  ["{'a', 'b'}", ["a", "b"]],
  ["{7: 2, 'b': nan}", { 7: 2, b: null }],
  ["['a' 'b'\n 'c']", ["a", "b", "c"]],
  ["[  1  -2 300]", [1, -2, 300]],
  ["[1.  0.5 1.e-05]", [1, 0.5, 1e-5]],
  ["[(np.str_('a'), np.float32(0.5)), (np.int64(7), np.True_)]", [["a", 0.5], [7, true]]],
  ["[{'tags': array(['a', 'b'], dtype=object)}\n {'tags': array(['c'], dtype='<U1')}]", [
    { tags: ["a", "b"] },
    { tags: ["c"] },
  ]],
  ["['a',\u00a0'b']", ["a", "b"]],
];

for (const [cell, value] of READ) Deno.test(`a cell holds ${cell}`, () => assert.deepEqual(valueInCell(cell), value));

Deno.test("what JSON cannot hold, or a cell has lost, is no value", () => {
  const cells = [
    "[1 2 ... 9]",
    "['it''s']",
    "[007]",
    "[inf]",
    "{'a': 1, 'a': 2}",
    "[Doc(id='a')]",
    "['a'] b",
    "[1,,2]",
  ];
  for (const cell of [...cells, "[".repeat(1e5)]) assert.equal(valueInCell(cell), undefined, cell);
});

Deno.test("a long integer in a cell keeps its digits", () => {
  assert.equal(JSON.stringify(valueInCell("{'id': 9007199254740993}")), '{"id":9007199254740993}');
});

Deno.test("a value reads back from JSON, Python and NumPy", () =>
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      const json = JSON.stringify(value);
      for (const cell of [json, pythonRepr(value), pythonRepr(value, "\n ")]) {
        assert.equal(JSON.stringify(valueInCell(cell)), json, cell);
      }
    }),
    SEEDED,
  ));

Deno.test("a damaged literal never crashes, and one that is cut short is no value", async () => {
  const whole = `[{'id': np.str_('a\\x41'), 1: (None, -2.5e3,)} {"b'"} array([1], dtype=object)]`;
  await fc.assert(
    fc.property(damaged(whole, "[]{}(),:'\"\\ xuU.-0"), (cell) => void JSON.stringify(pythonLiteral(cell))),
    SEEDED,
  );
  for (let length = 0; length < whole.length; length++) assert.equal(pythonLiteral(whole.slice(0, length)), undefined);
});
