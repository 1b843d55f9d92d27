import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseJson } from "../../../core/input/json.ts";
import { valueAt } from "../../../core/input/path.ts";
import { SEEDED } from "../../support/assert.ts";

Deno.test("a path follows keys, positions, each item, and JSON or Python in a cell", () => {
  const value = {
    messages: [{ content: "a", parts: [1, 2] }, {}, { content: "b", parts: [3] }],
    cell: '{"list": [{"x": 1}]}',
    repr: "[{'x': None}]",
    "dotted.name": 5,
    sheet_column: 6,
    none: [],
  };
  for (
    const [path, expected] of [
      ["messages[-1].content", "b"],
      ["messages.0.content", "a"],
      ["messages[].content", ["a", "b"]],
      ["messages[].parts[]", [1, 2, 3]],
      ["messages[].parts[0]", [1, 3]],
      ["cell.list[0].x", 1],
      ["repr[0].x", null],
      ["dotted.name", 5],
      ["dotted\\.name", 5],
      ["Sheet Column", 6],
      ["none[].x", []],
      ["messages[].missing", undefined],
      ["messages[3]", undefined],
      ["constructor", undefined],
    ]
  ) assert.deepEqual(valueAt(value, path), expected, path);
});

Deno.test("a path finds what was put there, and no text makes it throw", () => {
  const step = fc.oneof(fc.stringMatching(/^[a-z]{1,5}$/), fc.integer({ min: -3, max: 3 }));
  const wrap = (inner, key) => typeof key === "string" ? { [key]: inner } : Array(4).fill("other").with(key, inner);
  fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), fc.string(), (steps, anyText) => {
      const value = steps.reduceRight(wrap, 42);
      assert.equal(valueAt(value, steps.map((key) => typeof key === "string" ? `.${key}` : `[${key}]`).join("")), 42);
      valueAt(value, anyText);
    }),
    SEEDED,
  );
});

Deno.test("Python's NaN is null, but not inside a text", () => {
  assert.deepEqual(parseJson('{"a": NaN, "b": [NaN,NaN], "c": "x\\": NaN"}', ""), {
    a: null,
    b: [null, null],
    c: 'x": NaN',
  });
});
