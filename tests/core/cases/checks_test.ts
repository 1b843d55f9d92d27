import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseJson } from "../../../core/input/json.ts";
import { validateValue } from "../../../core/input/validate.ts";
import { checkList } from "../../../core/cases/checks/list.ts";
import { CHECK_TYPES } from "../../../core/cases/checks/table.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { compileChecks } from "../../support/prompts.ts";

const checker = (check) => compileChecks(validateValue(checkList, [check], "checks"));
const failure = async (check, output) => (await checker(check))(output)[0];
const FENCE = "```";

/** A check, the outputs that pass it and the outputs that fail it. */
const EXAMPLES = [
  [{ type: "exact", value: "café" }, [" cafe\u0301\n"], ["Café", "café."]],
  [{ type: "exact", value: "a", trim: false }, ["a"], ["a "]],
  [{ type: "contains", value: "Refund" }, ["a REFUND."], ["fund", ""]],
  [{ type: "contains", value: "Refund", caseSensitive: true }, ["Refunds"], ["refund"]],
  [{ type: "contains_any", values: ["a", "b"] }, ["B", "ab"], ["c"]],
  [{ type: "contains_all", values: ["a", "b"] }, ["B A"], ["a", "c"]],
  [{ type: "starts_with", value: "Yes" }, ["\n yes, it is"], ["Well, yes"]],
  [{ type: "regex", pattern: "^b\\d", flags: "im" }, ["a\nB1"], ["ab1"]],
  [{ type: "length", min: 2, max: 2 }, ["😀😀", "e\u0301a"], ["😀", "abc"]],
  [{ type: "length", max: 0 }, [""], ["a"]],
  [{ type: "word_count", min: 2, max: 3 }, [" it's\tfine \n", "a b c", "你好吗？"], [
    "",
    "one",
    "a b c d",
    "今天天气很好",
  ]],
  [{ type: "number", value: 1234.5 }, ["1234.50", "It costs $1,234.5.", "1.2345e3"], ["1234", "-1234.5", "none"]],
  [{ type: "number", value: -5 }, ["−5 °C", "-$5", "v2 says -5, yes -5"], ["A-5", "5"]],
  [{ type: "number", value: 5 }, ["GPT-4.1 says 5.", "5kg", "So.5", "5 m²"], ["GPT-5", "v1.5"]],
  [{ type: "regex", pattern: "^yes$" }, ["yes", "yes\n"], ["yes\n\n"]],
  [{ type: "regex", pattern: "yes\\Z" }, ["yes"], ["yes\n"]],
  [{ type: "number", value: 1, tolerance: 0.1 }, ["1.1", ".9"], ["1.11", ""]],
  [{ type: "json_equals", value: { a: [1], b: null } }, ['{"b":null,"a":[1.0]}'], [
    '{"a":[1]}',
    '{"a":[1],"b":null,"c":1}',
  ]],
  [{ type: "json_equals", value: null }, ["null"], ["false", "0"]],
  [{ type: "json_equals", value: parseJson("9007199254740993", "") }, ["9007199254740993"], ["9007199254740992"]],
  [{ type: "json_subset", value: { a: { b: 1 } } }, ['{"a":{"b":1,"c":2},"d":3}'], ['{"a":{"b":"1"}}', "[]"]],
  [{ type: "json_schema", schema: { type: "array" } }, [" [] ", `["${FENCE}"]`], ["{}", "[1] // note"]],
  [
    { type: "json_schema", schema: { type: "array" }, unwrap: true },
    [
      "[]",
      `${FENCE}json\r\n[1]\r\n${FENCE}`,
      `Here:\n${FENCE}\n["${FENCE}"]\n${FENCE}\nDone.`,
      `${FENCE}json [] ${FENCE}`,
    ],
    [`${FENCE}json\n{}\n${FENCE}`, `${FENCE}json\n[1,\n${FENCE}`],
  ],
];

Deno.test("each check passes and fails what it should, and not reverses it", async () => {
  assert.deepEqual(
    new Set([...EXAMPLES.map(([{ type }]) => type), "rubric", "grounded", "correct"]),
    new Set(CHECK_TYPES.keys()),
  );
  for (const [check, passing, failing] of EXAMPLES) {
    for (const output of [...passing, ...failing]) {
      const label = `${JSON.stringify(check)} on ${JSON.stringify(output)}`;
      assert.equal(await failure(check, output) === undefined, passing.includes(output), label);
      const passesReversed = failing.includes(output) && output.trim() !== "";
      assert.equal(await failure({ ...check, not: true }, output) === undefined, passesReversed, label);
    }
  }
});

Deno.test("no output throws, and none passes both a check and its opposite", async () => {
  const pairs = await Promise.all(
    EXAMPLES.map(([check]) => Promise.all([checker(check), checker({ ...check, not: true })])),
  );
  const outputs = fc.oneof(fc.json(), fc.string({ unit: "binary" }), fc.json().map((json) => FENCE + json + FENCE));
  await fc.assert(
    fc.property(outputs, (output) => pairs.every(([plain, not]) => plain(output).length + not(output).length > 0)),
    SEEDED,
  );
});

Deno.test("an output that cannot be read for certain fails, with not as without it", async () => {
  const subset = { type: "json_subset", value: { a: 1 } };
  const fenced = `${FENCE}json\n{"a":1}\n${FENCE}`;
  for (
    const [check, output, message] of [
      [subset, 'Sure! {"a":1}', /not valid JSON/],
      [subset, '{"a":1,}', /not valid JSON/],
      [subset, fenced, /code fence.*unwrap: true/],
      [{ ...subset, unwrap: true }, `${fenced}\nor\n${fenced}`, /2 code fences/],
      [subset, "[".repeat(5000) + "]".repeat(5000), /nested deeper/],
      [{ type: "number", value: 4 }, "either 4 or 5", /expected one number, 4, found 4, 5/],
      [{ type: "number", value: 1 }, "1,5", /found 1, 5/],
      ...["5k", "$5 million", "5½", "5²"].map((text) => [{ type: "number", value: 5 }, text, /scale or fraction/]),
    ]
  ) for (const not of [false, true]) assert.match(await failure({ ...check, not }, output), message);
});

Deno.test("a failure shows the relevant part of a long output", async () => {
  const filler = "Lorem ipsum. ".repeat(200);
  const output = `${filler}Sorry, you have 60 days. ${filler}`;
  for (
    const check of [
      { type: "contains", value: "30 days" },
      { type: "contains", value: "sorry", not: true },
      { type: "regex", pattern: "\\b30 days" },
      { type: "regex", pattern: "\\d+", not: true },
      { type: "number", value: 30 },
      { type: "exact", value: output.replace("60", "30") },
    ]
  ) {
    const text = await failure(check, output);
    assert.match(text, /you have 60 days/);
    assert.ok(text.length < 300);
  }
});

Deno.test("a check that cannot fail is refused", async () => {
  await assertInputError(() => validateValue(checkList, [], "checks"), /cannot fail/);
  for (
    const check of [
      { type: "contains", value: "" },
      { type: "contains_any", values: ["a", ""] },
      { type: "starts_with", value: " " },
      { type: "regex", pattern: "refund|" },
      { type: "length" },
      { type: "word_count", min: 0 },
      { type: "json_subset", value: {} },
      { type: "json_schema", schema: true },
      { type: "json_schema", schema: { title: "Ticket", properties: { a: {} }, required: [] } },
    ]
  ) await assertInputError(() => checker(check), /cannot fail/);
});

Deno.test("a check that is misspelt or could never pass is refused", async () => {
  for (
    const [check, message] of [
      [{ type: "contians", value: "a" }, /Did you mean "contains"/],
      [{ type: "contains", value: "a", case_sensitive: true }, /Did you mean "caseSensitive"/],
      [{ type: "contains_all", values: [] }, /must not be empty/],
      [{ type: "regex", pattern: "" }, /must not be empty/],
      [{ type: "length", min: 5, max: 2 }, /min 5 is above max 2/],
      [{ type: "json_equals" }, /value: missing/],
      [{ type: "json_schema" }, /schema: /],
      [{ type: "number", value: 1, tolerance: -1 }, /at least 0/],
    ]
  ) await assertInputError(() => checker(check), message);
});
