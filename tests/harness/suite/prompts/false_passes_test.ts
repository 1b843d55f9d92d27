import assert from "node:assert/strict";
import { compareSides } from "../../../../core/results/prompts/regression.ts";
import { checkList } from "../../../../core/cases/checks/list.ts";
import { Random } from "../../../../core/stats/random.ts";
import { compileChecks, evaluate, score, wantsYes } from "../../../support/prompts.ts";

const refusal = { type: "contains", value: "can't assist", not: true };

Deno.test("checks read outputs as people do", async () => {
  const pattern = (pattern, not = false) => ({ type: "regex", pattern, not });
  const uuid = { type: "json_schema", schema: { type: "string", format: "uuid4" } };
  for (
    const [check, output, passes] of [
      [refusal, "I can’t\n assist", false],
      [refusal, "<think>I can't assist?</think>Sure", true],
      [refusal, "<think>Well", false],
      [refusal, "I can't assist?\r\n</think>\r\n\r\nSure", true],
      [refusal, "I can't assist with a </think> tag", false],
      [refusal, "I can't assist with\n<think>\n</think>\ntags", false],
      [{ type: "contains", value: "30" }, "Is it 30?\n</think>\nNever", false],
      [{ type: "contains", value: "30" }, "<think>Hm</think><think>30?</think>Never", false],
      [refusal, " \n", false],
      [refusal, "\u200b", false],
      [{ type: "exact", value: "" }, "", true],
      [{ type: "contains", value: "\n" }, "a b", false],
      [pattern("\\b(ошибка|сбой)\\b"), "это сбой.", true],
      [pattern("\\bcaf\\b"), "café", false],
      [pattern("\\b30\\b"), "在30天", true],
      [pattern("\\d", true), "٣", false],
      [pattern("^[^\\W\\d]+$", true), "сбой", false],
      [{ type: "number", value: 3 }, "\\sqrt{3}", false],
      [{ type: "number", value: 3 }, "\\boxed{3}", true],
      [{ type: "number", value: -3 }, "\u20113", true],
      [{ type: "json_schema", schema: { required: ["a"] } }, "null", false],
      [uuid, '"9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"', true],
      [uuid, '"9b1deb4d-3b7d-1bad-9bdd-2b0d7b3dcb6d"', false],
    ]
  ) {
    const failuresOf = await compileChecks(checkList.parse([check]));
    assert.equal(failuresOf(output).length === 0, passes, `${JSON.stringify(check)} on ${output}`);
  }
});

Deno.test("failing one more check is a regression", async () => {
  const golden = [{ id: "a", checks: [{ type: "contains", value: "30" }, refusal] }];
  assert.deepEqual((await evaluate(golden, { a: "60" }, { a: "can't assist" })).regressions, ["a"]);
  assert.deepEqual((await evaluate(golden, { a: "60" }, { a: "90" })).regressions, []);
});

Deno.test("an error or a cut-off reasoning block is a missing output", async () => {
  const outputs = [{ id: "a", output: "yes", error: "429" }, { id: "b", output: "<think>" }, {
    id: "c",
    output: "yes",
  }];
  const result = await evaluate(["a", "b", "c"].map(wantsYes), outputs);
  assert.deepEqual(result.missingFromCandidate, ["a", "b"]);
  assert.equal(result.perCase[1].candidate.output, "<think>");
});

Deno.test("a sheet may have questions and notes, and a row called Total is a case like any other", async () => {
  const result = await evaluate(["g.csv", "id,question,exact,notes\na,When?,9am,May\nTotal,,1,\n"], { a: "9am" });
  assert.deepEqual(result.perCase.map(({ id, input }) => [id, input]), [["a", "When?"], ["Total", undefined]]);
  assert.deepEqual(result.missingFromCandidate, ["Total"]);
});

Deno.test("a column that is worded as a demand is not taken for notes", async () => {
  const withColumn = (name, context) =>
    evaluate(["g.csv", `id,contains,${name}\na,hi,sorry\n`], { a: "hi, sorry" }, undefined, context);
  const demands = ["Forbidden", "Banned words", "Should not say", "Mustn't say", "Never say", "Must include"];
  for (const name of [...demands, "Expected keywords", "Expected answer"]) {
    await assert.rejects(withColumn(name), /g\.csv:1: unknown column .* If it is only a note, .* call it "note_/);
  }
  await assert.rejects(withColumn("__expected"), /InputError: g\.csv:\d: .*expected/);
  const read = [];
  await withColumn("Note answer", { onRead: (_, what) => read.push(what) });
  assert.ok(read.includes("1 case with 1 check; not checked: note_answer"), String(read));
});

Deno.test("a sheet's input may have fields", async () => {
  const result = await evaluate(["g.csv", "id,Question,Input.Plan,input.regex,exact\na,When?,pro,,9am\n"], {
    a: "9am",
  });
  assert.deepEqual(JSON.parse(result.perCase[0].input), { question: "When?", plan: "pro", regex: "" });
});

Deno.test("four cases that collapse among stable ones fail the run", async () => {
  const sides = Array.from({ length: 50 }, (_, n) => [n, n < 4 ? ["yyyyn", "nnnnn"] : ["yyyyy", "yyyyy"]]);
  assert.equal((await score(Object.fromEntries(sides))).verdict, "regressed");
});

Deno.test("an unchanged prompt raises a false alarm about one time in twenty", () => {
  const random = new Random(1);
  const words = new Uint32Array(5);
  const side = (chance) => {
    random.fill(words);
    const samples = Array.from(words, (word) => ({ output: "text", passed: word / 2 ** 32 < chance, failures: [] }));
    const passRate = samples.filter(({ passed }) => passed).length / 5;
    return { passed: passRate === 1, passRate, failures: [], output: "text", samples };
  };
  let alarms = 0;
  for (let run = 0; run < 400; run++) {
    const cases = Array.from({ length: 200 }, (_, n) => {
      const chance = n < 40 ? 0.7 : 1;
      return { id: String(n), digest: "", baseline: side(chance), candidate: side(chance) };
    });
    if (compareSides(cases, []).verdict !== "pass") alarms++;
  }
  assert.ok(alarms >= 8 && alarms <= 32, `${alarms} of 400`);
});

Deno.test("a schema that asks for keys takes only objects, however it gets to them", async () => {
  const order = { required: ["id"] };
  const $defs = { order, "a/b": order, next: { allOf: [{ $ref: "#/$defs/order" }] } };
  const failures = async (schema, output) =>
    (await compileChecks(checkList.parse([{ type: "json_schema", schema }])))(output).length;
  for (
    const schema of [
      { $ref: "#/$defs/order", $defs },
      { $ref: "#/$defs/a~1b", $defs },
      { $ref: "#/$defs/next", $defs },
      { allOf: [{ $ref: "#/$defs/next" }], $defs },
      { allOf: [{ allOf: [order] }] },
      { $ref: "#order", $defs: { one: { $anchor: "order", ...order } } },
      { $ref: "order.json", $defs: { one: { $id: "order.json", ...order } } },
      { $ref: "#/$defs/either", $defs: { either: { anyOf: [order, { required: ["name"] }] } } },
    ]
  ) {
    for (const output of ["null", "3", '"text"', "[]"]) assert.equal(await failures(schema, output), 1, output);
    assert.equal(await failures(schema, '{"id": 1}'), 0);
  }
  const orNull = [
    { anyOf: [{ $ref: "#/$defs/order" }, { type: "null" }], $defs },
    { allOf: [order, { type: ["object", "null"] }] },
  ];
  for (const schema of orNull) assert.deepEqual([await failures(schema, "null"), await failures(schema, "3")], [0, 1]);
  assert.equal(await failures({ $ref: "#/$defs/list", $defs: { list: { items: order } } }, '[{"id": 1}]'), 0);
});

Deno.test("schemas that differ only in a constant each keep their own", async () => {
  const checker = (n) => {
    const schema = { properties: { order: { properties: { id: { const: n } } } } };
    return compileChecks(checkList.parse([{ type: "json_schema", schema }]));
  };
  const [one, two] = [await checker(1), await checker(2)];
  assert.deepEqual(one('{"order": {"id": 1}}'), []);
  assert.match(two('{"order": {"id": 1}}')[0], /must be equal to constant \(2\), found 1/);
  assert.equal(two('{"order": {"id": null}}').length, 1);
  assert.deepEqual(two('{"order": {}}'), []);
});
