import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { assertInputError, SEEDED } from "../../../support/assert.ts";
import { evaluate, wantsYes } from "../../../support/prompts.ts";

const GOLDEN = [
  { id: "007", input: "Refund, please", checks: [{ type: "contains", value: "30 days" }] },
  { id: "2", input: "As JSON", checks: [{ type: "json_subset", value: { ok: true } }] },
  { id: "__proto__", input: "Hello", checks: [{ type: "contains", value: "sorry", not: true }] },
];
const OUTPUTS = [{ id: "007", output: "In 30 days;\nsure" }, { id: 2, output: '{"ok":true}' }]
  .concat({ id: "__proto__", output: "Sorry" });
const lines = (records) => records.map((record) => JSON.stringify(record)).join("\r\n");

Deno.test("every form of golden set gives the same result, digests included", async () => {
  const expected = await evaluate(GOLDEN, OUTPUTS);
  assert.deepEqual(expected.perCase.map(({ status }) => status), ["pass", "pass", "failing"]);
  const rows = [
    ["007", "Refund, please", "30 days ", "", ""],
    ["2", "As JSON", "", '{"ok": true}', ""],
    ["__proto__", "Hello", "", "", "sorry"],
  ];
  const excel = [["Golden set"], [], ["ID", "Input", "Contains", "JSON subset", "Not contains"], ...rows, ["", "", ""]];
  const pandas = [
    ["", "id", "input", "contains", "json_subset", "not_contains"],
    ...rows.map((row, at) => [at, ...row]),
  ];
  for (
    const file of [
      ["golden.jsonl", lines(GOLDEN)],
      [
        "golden.yaml",
        GOLDEN.map((one) => `- id: ${one.id}\n  input: ${one.input}\n  checks: ${JSON.stringify(one.checks)}\n`).join(
          "",
        ),
      ],
      ["excel.csv", stringify(excel, { delimiter: ";", record_delimiter: "\r\n" })],
      ["pandas.csv", stringify(pandas)],
    ]
  ) assert.deepEqual(structuredClone(await evaluate(file, OUTPUTS)), expected, file[0]);
});

Deno.test("every form of outputs gives the same result", async () => {
  const expected = await evaluate(GOLDEN, OUTPUTS);
  for (
    const file of [
      ["o.json", '{"007": "In 30 days;\\nsure", "2": {"ok": true}, "__proto__": "Sorry"}'],
      ["o.yaml", "007: |-\n  In 30 days;\n  sure\n2: { ok: true }\n__proto__: { samples: [Sorry] }\n"],
      ["o.jsonl", lines(OUTPUTS.map((record) => ({ ...record, seconds: 1 })))],
      ["o.csv", stringify(OUTPUTS.map((record) => ({ model: "m", ...record })), { header: true })],
    ]
  ) assert.deepEqual(await evaluate(GOLDEN, file), expected, file[0]);
});

Deno.test("repeated ids are samples, a bare list is a JSON value, and an empty cell is no output", async () => {
  const golden = [wantsYes("a"), wantsYes("b")];
  const expected = await evaluate(golden, { a: { samples: ["yes", "no", null] }, b: null });
  assert.deepEqual([expected.perCase[0].candidate.passRate, expected.missingFromCandidate], [1 / 3, ["b"]]);
  assert.deepEqual(await evaluate(golden, ["o.csv", "id,output\na,yes\nb,\na,no\na,\n"]), expected);
  assert.deepEqual(await evaluate(golden, [{ id: "a", samples: ["yes", "no"] }, { id: "a", output: null }]), expected);
  assert.equal((await evaluate(golden, { a: ["yes"] })).perCase[0].candidate.output, '["yes"]');
});

Deno.test("each column's cell means its check", async () => {
  for (
    const [column, cell, check] of [
      ["exact", '{"a": 1}', { value: '{"a": 1}' }],
      ["contains_any", "a, b | c", { values: ["a, b", "c"] }],
      ["contains_all", '["a|b"]', { values: ["a|b"] }],
      ["regex", "/a+/i", { pattern: "a+", flags: "i" }],
      ["regex", "/usr/bin", { pattern: "/usr/bin" }],
      ["length", "0..20", { min: 0, max: 20 }],
      ["length", "10 - 20", { min: 10, max: 20 }],
      ["word_count", "<= 50", { max: 50 }],
      ["word_count", '{"min": 3}', { min: 3 }],
      ["number", "-3.5 ± 0.1", { value: -3.5, tolerance: 0.1 }],
      ["number", "0", { value: 0 }],
      ["json_schema", '{"type": "object"}', { schema: { type: "object" } }],
      ["checks", '[{"type": "exact", "value": "a", "trim": false}]', { type: "exact", value: "a", trim: false }],
    ]
  ) {
    assert.deepEqual(
      await evaluate(["g.csv", stringify([["id", "input", column], ["a", "", cell]])], { a: "x" }),
      await evaluate([{ id: "a", checks: [{ type: column, ...check }] }], { a: "x" }),
    );
  }
});

Deno.test("a golden set that is faulty or ambiguous is refused, with its place", async () => {
  const sheet = (column, cell) => ["g.csv", stringify([["id", "input", column], ["a", "Q", cell]])];
  for (
    const [golden, message] of [
      [[], /: no cases, so it would check nothing/],
      [["g.csv", "id,input,contains\n"], /: no cases, so it would check nothing/],
      [[wantsYes("1"), wantsYes(1)], /duplicate id "1"/],
      [[{ ...wantsYes("a"), cheks: [] }], /Did you mean "checks"/],
      [["g.json", '{"id": {"0": "a"}, "checks": {"0": []}}'], /g\.json: not a list of cases.*orient="records"/],
      [[{ id: "a", checks: [{ type: "json_schema", schema: { $ref: "#/no" } }] }], /case 1: checks\[0\]: .*#\/no/],
      [sheet("contians", "a"), /g\.csv:1: unknown column "contians".* Did you mean "contains"/],
      [sheet("contains", " "), /g\.csv:2: .*cannot fail/],
      [sheet("contains_any", "a, b"), /g\.csv:2: .*one text or several/],
      [sheet("contains_any", "[a, b]"), /g\.csv:2: .*double quotes/],
      [sheet("not_contains", "sorry|yes"), /g\.csv: case "a".*not_contains_any/],
      [sheet("length", "100"), /g\.csv:2: .*<=100/],
      [sheet("length", "Oct-20"), /cannot read "Oct-20"/],
      [sheet("number", "1,234"), /cannot read "1,234"/],
    ]
  ) await assertInputError(() => evaluate(golden, { a: "yes" }), message);
});

Deno.test("outputs that are faulty or ambiguous are refused, with their place", async () => {
  for (
    const [outputs, message] of [
      [{}, /shares no id/],
      [{ b: "yes" }, /shares no id with the cases, whose first is "a"/],
      [[{ id: "a", output: "", error: "HTTP 429" }], /every golden case is missing/],
      [{ a: null }, /every golden case is missing/],
      [{ a: { samples: ["yes"], model: "m" } }, /several outputs or one JSON value/],
      [["o.jsonl", '{"id":"a","output":"x"}\n{"id":"b","text":"x"}'], /o\.jsonl:2: .*no output/],
      [["o.csv", "id,output\na,x\n,y\n"], /o\.csv:3: .*no id/],
      [["o.csv", "id,answer\na,x\n"], /o\.csv: .*needs the columns id .* and output/],
      [["o.txt", "some private words"], /^o\.txt: not a file of outputs\. [^\n]*$/],
    ]
  ) await assertInputError(() => evaluate([wantsYes("a")], outputs), message);
});

Deno.test("any JSON as a golden set, a check's options or outputs gives a result or an input error", async () => {
  const keys = "id checks output samples value values schema pattern min max not properties items type".split(" ");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "", 1, null, true),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 3 }),
    ),
  }));
  const type = fc.constantFrom("regex", "length", "json_schema", "json_subset", "contains_any");
  const file = (content) => ["f.json", JSON.stringify(content)];
  await fc.assert(
    fc.asyncProperty(value, type, async (junk, type) => {
      for (
        const [golden, outputs] of [
          [junk, { a: "1" }],
          [[wantsYes("a")], junk],
          [[{ id: "a", checks: [{ ...junk, type }] }], { a: "1" }],
          [[{ id: "a", checks: [{ type: "json_schema", schema: junk }] }], { a: "1" }],
        ]
      ) {
        await evaluate(file(golden), file(outputs)).then(
          (result) => assert.ok(result.candidatePassRate >= 0),
          (error) => assert.equal(error.name, "InputError", error.stack),
        );
      }
    }),
    SEEDED,
  );
});

Deno.test("a digest follows what the checks mean, and is the same in every release", async () => {
  const digest = async (...checks) => (await evaluate([{ id: "a", checks }], { a: "x" })).perCase[0].digest;
  const text = { type: "contains", value: "caf\u00e9" };
  const json = { type: "json_subset", value: { a: 1, b: 2 } };
  assert.equal(await digest(text, json), "34d7a6f76e84ef22");
  const respelt = [{ ...json, value: { b: 2, a: 1 } }, { ...text, value: "cafe\u0301", not: false }];
  assert.equal(await digest(...respelt), await digest(text, json));
  assert.notEqual(await digest({ ...text, not: true }, json), await digest(text, json));
  assert.notEqual(await digest(text, { ...json, value: { a: 1, b: "2" } }), await digest(text, json));
});

Deno.test("a cell may hold a list as pandas writes it", async () => {
  const sheet = `id,checks,contains_any\na,"[{'type': 'contains', 'value': 'x', 'not': True}]","['b', ""it's""]"\n`;
  const passes = async (output) => (await evaluate(["g.csv", sheet], { a: output })).perCase[0].candidate.passed;
  assert.deepEqual([await passes("it's"), await passes("it's x"), await passes("c")], [true, false, false]);
});
