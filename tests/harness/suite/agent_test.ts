import * as fc from "fast-check";
import assert from "node:assert/strict";
import { expectedCalls, isPlainlyValid } from "../../../core/cases/calls/expectations.ts";
import { confinedSource } from "../../../core/input/source.ts";
import { toolCallsResult } from "../../../core/results/agent/result.ts";
import { agent as section } from "../../../core/results/agent/section.ts";
import { genAiTool, span } from "../../core/trials/traces.ts";
import { assertClose, assertInputError, SEEDED } from "../../support/assert.ts";
import { evaluateAgent, lines, source } from "../../support/calls.ts";
import { folder } from "../../support/cli.ts";
import { junitCases } from "../../support/suite.ts";

const calls = (...tools) => tools.map((tool) => ({ tool }));
const trial = (id, passes) => ({ id, trace: calls(passes ? "a" : "b"), expected: calls("a") });
const evaluate = (cases, options) => evaluateAgent({ cases: source(lines(cases), "cases.jsonl"), ...options }, {});

Deno.test("a repeated id is another trial", async () => {
  const result = await evaluate([1, 1, 0].map((p) => trial("__proto__", p)).concat([1, 1].map((p) => trial(7, p))));
  assert.deepEqual(result.cases.map(({ id, trial }) => `${id} ${trial}`), [
    "__proto__ 1",
    "__proto__ 2",
    "__proto__ 3",
    "7 1",
    "7 2",
  ]);
  assert.deepEqual([result.passed, result.passRate, result.score, Object.keys(result.passHatK)], [false, 0.8, 0.8, [
    "1",
    "2",
  ]]);
  assertClose(result.passHatK[1], (2 / 3 + 1) / 2);
  assertClose(result.passHatK[2], (1 / 3 + 1) / 2);
  toolCallsResult.parse(JSON.parse(JSON.stringify(result)));
});

Deno.test("cases keep their order and share their id's tags, whether or not they hold a pattern", async () => {
  const withPattern = (id, value) => ({
    id,
    trace: [{ tool: "a", args: { value } }],
    expected: [{ tool: "a", args: { value: { type: "regex", pattern: "^x$" } } }],
  });
  const written = [withPattern("p", "y"), { ...trial("q", 1), tags: "one" }, { ...withPattern("q", "x"), tags: "two" }];
  const { cases } = await evaluate(written);
  assert.deepEqual(cases.map(({ id, trial, passed, tags }) => [id, trial, passed, tags]), [
    ["p", 1, false, undefined],
    ["q", 1, true, ["one", "two"]],
    ["q", 2, true, ["one", "two"]],
  ]);
});

Deno.test("a cases file is read to its end, with any line ending or as one document", async () => {
  const written = [trial("a", 1), trial("b", 1), trial("c", 0)];
  const texts = [...["\r", "\r\n", "\n\n"].map((end) => lines(written).replaceAll("\n", end)), written];
  for (const text of texts) {
    const { cases } = await evaluateAgent({ cases: source(text, "cases.jsonl") }, {});
    assert.deepEqual(cases.map(({ passed }) => passed), [true, true, false]);
  }
  await assertInputError(
    () => evaluate([...written, { id: "d", trace: [] }]),
    /cases\.jsonl:4: case 4: no expected call/,
  );
  await assertInputError(() => evaluate(Array(60).fill({ id: "d", trace: [] })), /stopped at case 50 of 60/);
});

Deno.test("the interval is Wilson's over ids, so more trials of few ids do not narrow it", async () => {
  const interval = async (ids, trials, passing) =>
    (await evaluate(Array.from({ length: ids * trials }, (_, at) => trial(at % ids, at % ids < passing))))
      .passRateInterval;
  const eightOfTen = await interval(10, 1, 8);
  const allOfThree = await interval(3, 50, 3);
  assertClose(eightOfTen.low, 0.4902, 1e-4);
  assertClose(eightOfTen.high, 0.9433, 1e-4);
  assertClose(allOfThree.low, 0.4385, 1e-4);
  assert.equal(allOfThree.high, 1);
});

Deno.test("a case overrides the section, and extra follows the case's own order", async () => {
  const entry = { id: "x", trace: calls("a", "b"), expected: calls("a") };
  const { cases } = await evaluate([entry, { ...entry, order: "lax" }, { ...entry, ignore: "b" }]);
  assert.deepEqual(cases.map(({ passed, settings }) => [passed, settings?.extra]), [
    [false, undefined],
    [true, "allow"],
    [true, "fail"],
  ]);
});

Deno.test("a section in which nothing could fail is refused", async () => {
  const empty = { id: "x", trace: calls("a"), expected: [] };
  await assertInputError(() => evaluate([empty], { order: "lax" }), /no trace could fail/);
  await assertInputError(() => evaluate([empty], { ignore: ["*"], maxCalls: 0 }), /no trace could fail/);
  const ignored = { ...trial("x", true), ignore: ["a"], order: "lax" };
  await assertInputError(() => evaluate([ignored, trial("y", true)]), /case 1: ignore drops every call/);
  await assertInputError(() => evaluateAgent({ cases: source([]) }, {}), /no cases/);
  for (const options of [{ forbid: ["b"] }, { maxCalls: 1 }]) {
    assert.equal((await evaluate([empty], { order: "lax", ...options })).passed, true);
  }
  await assertInputError(() => evaluate([empty, trial("y", true)], { order: "lax" }), /case 1: .*no trace could fail/);
});

Deno.test("the digest follows what is demanded, not how it is written or what happened", async () => {
  const digest = async (args, more) =>
    (await evaluate([{ id: "x", trace: [], expected: [{ tool: "a", args }], ...more }])).cases[0].digest;
  const base = await digest({ x: 1, y: "z" });
  // Stored results are compared by this value.
  assert.equal(base, "91acdb444a795735");
  assert.equal(await digest({ y: "z", x: { value: 1, type: "exact" } }, { trace: calls("b"), order: "strict" }), base);
  const others = [
    await digest({ x: "1", y: "z" }),
    await digest({ x: 1 }),
    await digest({ x: { type: "exact", value: 1, optional: true }, y: "z" }),
    await digest({ x: 1, y: "z" }, { order: "lax" }),
  ];
  assert.equal(new Set([base, ...others]).size, 5);
});

Deno.test("paths in a cases file are relative to it, are reported, and stay inside the root", async () => {
  const entry = (traceId) => ({ id: traceId, trace: "logs\\spans.json", traceId, expected: "a.yaml" });
  using files = folder({
    "root/set/cases.json": [entry("aa"), entry("bb")],
    "root/set/a.yaml": "- tool: a",
    "root/set/logs/spans.json": ["a", "b"].map((name) => span(name, 0, 1, genAiTool(name), { trace_id: name + name })),
    "root/escape.json": [{ id: "x", trace: "../outside.json", expected: [] }],
    "outside.json": [],
  });
  const read = [];
  const run = (name) =>
    evaluateAgent({ cases: confinedSource(files.file("root"), name) }, { onRead: (...told) => read.push(told[1]) });
  assert.deepEqual((await run("set/cases.json")).cases.map(({ passed }) => passed), [true, false]);
  assert.deepEqual([...new Set(read)], [
    "1 expected call",
    "1 call (spans)",
    "2 cases with 2 checks",
  ]);
  await assertInputError(() => run("escape.json"), /outside the folder/);
});

Deno.test("every faulty case is reported with its line", () =>
  assertInputError(
    () =>
      evaluate([{ ...trial("a", 1), ordr: "lax" }, { id: "b", trace: { x: 1 }, expected: [{ tool: "a", arg: {} }] }, {
        id: "c",
        trace: [],
      }, { id: "d", trace: { x: 1 }, expected: [] }]),
    /cases\.jsonl:1: case 1: ordr: .*"order"/,
    /cases\.jsonl:4: case 4: trace: not a trace/,
    /cases\.jsonl:2: .*Did you mean "args"/,
    /cases\.jsonl:3: case 3: no expected call/,
  ));

Deno.test("a file that is not a list of cases is not quoted", () =>
  assertInputError(() => evaluate([{ hunter2: 1 }]), /^cases\.jsonl:1: case 1: not a case\. [^\n]*checks\}\.$/));

Deno.test("the shortcut for plain expectations accepts nothing that the schema refuses", async () => {
  const loose = (fields) => fc.record(fields, { requiredKeys: [] });
  const matcher = fc.oneof(
    fc.constantFrom(1, "", null, [], true),
    loose({ type: fc.constantFrom("exact", "any"), value: fc.constantFrom(null, 1), x: fc.constant(1) }),
  );
  const call = loose({
    tool: fc.constantFrom("a", "a", "", 1),
    args: fc.oneof(loose({ x: matcher }), fc.constantFrom(null, [])),
    x: fc.constant(1),
  });
  let accepted = 0;
  await fc.assert(
    fc.property(call, (item) => !isPlainlyValid([item]) || ++accepted > 0 && expectedCalls.safeParse([item]).success),
    { ...SEEDED, numRuns: 3000 },
  );
  assert.ok(accepted > 20);
});

Deno.test("JUnit holds a failure exactly when the section fails the run, also when lists were cut", async () => {
  const list = fc.array(fc.record({ tool: fc.constantFrom("a", "b", "rm"), args: fc.record({ x: fc.boolean() }) }), {
    maxLength: 3,
  });
  const entry = fc.record({ id: fc.constantFrom("x", "y"), trace: list, expected: list });
  const settings = fc.record({
    order: fc.constantFrom("strict", "lax"),
    maxCalls: fc.constantFrom(2, 9),
    forbid: fc.constantFrom([], ["rm"]),
  });
  const cut = (outcome, keep) => {
    const lists = ["steps", "unexpected", "forbidden", "cases"].filter((key) => outcome[key]?.length > keep);
    const omitted = Object.fromEntries(lists.map((key) => [key, outcome[key].length - keep]));
    const shorter = {
      ...outcome,
      ...Object.fromEntries(lists.map((key) => [key, outcome[key].slice(0, keep)])),
      omitted,
    };
    return { ...shorter, cases: shorter.cases?.map((inner) => cut(inner, keep - 1)) };
  };
  const property = fc.asyncProperty(
    fc.array(entry, { minLength: 1, maxLength: 3 }),
    settings,
    async (entries, options) => {
      const single = { trace: source(entries[0].trace), expected: source(entries[0].expected), ...options };
      for (const whole of [await evaluate(entries, options), await evaluateAgent(single, {})]) {
        for (const hasRateGate of [false, true]) {
          const gates = hasRateGate ? [{ metric: "tool_pass_rate", threshold: 0, actual: 0, passed: true }] : [];
          const failuresOf = (result) =>
            section.reasons(result, gates).filter(({ kind }) => kind === "failure").map(({ text }) => text);
          const reasons = failuresOf(whole);
          for (const result of [whole, cut(whole, 1), cut(whole, 0)]) {
            assert.deepEqual(failuresOf(result), reasons);
            const tests = junitCases({ toolCalls: result }, gates);
            assert.equal(tests.some(({ failure }) => failure), reasons.length > 0);
            if (result === whole) assert.equal(tests.some(({ failure, skipped }) => failure ?? skipped), !whole.passed);
          }
        }
      }
    },
  );
  await fc.assert(property, SEEDED);
});
