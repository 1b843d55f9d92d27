import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readExport } from "../../../core/trials/export.ts";
import { SEEDED } from "../../support/assert.ts";
import { readOrRefused } from "../../support/fuzz.ts";
import { callsIn, callsOf, lines, source } from "../../support/calls.ts";
import { damagedCopies } from "./writers/damage.ts";
import { MESSAGE_WRITERS } from "./writers/messages.ts";
import { SPAN_WRITERS } from "./writers/spans.ts";

const WRITERS = { ...MESSAGE_WRITERS, ...SPAN_WRITERS };
const FEW = { ...SEEDED, numRuns: 15 };

/** Names that also mean something to a reader are the likeliest to be misread. */
const keys = fc.constantFrom(
  ...["x", "é", "id", "type", "name", "role", "content", "messages", "input", "output", "arguments", "tool", "key"],
  ...["value", "error", "spans", "data", "parts", "tool_calls", "args"],
);
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, -1.5, "", "user", "tool", "tool_call", "error", '{"x": 1}', "a\nb"),
    fc.string({ unit: "binary", maxLength: 5 }),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(keys, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const calls = fc.record({
  tool: fc.constantFrom("search", "delete", "mcp__files__read", "call", "result", "get.user", "検索"),
  args: fc.dictionary(keys, values, { maxKeys: 3, noNullPrototype: true }),
  error: fc.boolean(),
});

function runsFor({ lacks = [] }) {
  const turn = fc.array(calls, { minLength: 1, maxLength: 3 });
  return fc.array(turn, { minLength: lacks.includes("empty runs") ? 1 : 0, maxLength: 3 }).map((turns) => ({
    question: "Hello",
    turns: turns.map((calls, turn) => calls.map((call, at) => ({ ...call, id: `call_${turn}_${at}` }))),
  }));
}

function assertCalls(found, run, { lacks = [] }) {
  const expected = run.turns.flatMap((calls, turn) =>
    calls.map(({ tool, args, error }) => ({ tool, args, turn, error: error && !lacks.includes("errors") }))
  );
  assert.deepEqual(found.map(({ tool, args, turn, error }) => ({ tool, args, turn, error })), expected);
}

const textsOf = (value) => [JSON.stringify(value, null, 1), ...value.length > 0 ? [lines(value)] : []];

async function exportedCalls(text) {
  const [[run], ...others] = (await readExport(source(text, "export.jsonl"), false, {})).values();
  if (run instanceof Error) throw run;
  return { calls: run.trace, others };
}

for (const [name, writer] of Object.entries(WRITERS)) {
  Deno.test(`a run written as ${name} reads back, and loses no whole call when it is cut short`, () =>
    fc.assert(
      fc.asyncProperty(runsFor(writer), fc.noBias(fc.nat()), async (run, cut) => {
        for (const text of textsOf(writer.write(run))) {
          assertCalls(await callsOf(text), run, writer);
          const start = text.slice(0, cut % text.length);
          const found = await readOrRefused(() => callsOf(start));
          const begun = run.turns.flat().filter(({ id }) => start.includes(id));
          assert.ok(!found || found.length >= begun.length, start);
        }
      }),
      FEW,
    ));
}

for (const [name, writer] of Object.entries(SPAN_WRITERS)) {
  Deno.test(`shuffled spans give the same calls, as a trace and as an export: ${name}`, () =>
    fc.assert(
      fc.asyncProperty(runsFor(writer), fc.array(fc.nat(), { minLength: 20 }), async (run, ranks) => {
        const shuffled = (steps) =>
          steps.map((step, at) => [ranks[at], step]).sort(([a], [b]) => a - b).map(([, step]) => step);
        const text = textsOf(writer.write(run, shuffled)).at(-1);
        assertCalls(await callsOf(text), run, writer);
        const { calls, others } = await exportedCalls(text);
        assertCalls(calls, run, writer);
        assert.deepEqual(others, []);
      }),
      FEW,
    ));
}

for (const [name, { write, lacks = [] }] of Object.entries(WRITERS)) {
  Deno.test(`the user's message is found in ${name}, and no tool's argument is taken for it`, async () => {
    const call = { id: "1", tool: "a", args: { messages: [{ role: "user", content: "No" }] } };
    const written = write({ question: "Hello", turns: [[call]] });
    const output = { id: "t", output: written };
    for (const value of name in SPAN_WRITERS || name === "Inspect AI" ? [written, output] : [output]) {
      const found = new Set();
      await readExport(source(value), false, {}, (_id, inputs) => inputs.forEach((input) => found.add(input)));
      assert.deepEqual([...found], lacks.includes("question") ? [] : ["Hello"]);
    }
  });
}

const marked = (number) => ({ id: `${number}`, tool: `tool_${number}`, args: { x: `x_${number}` }, error: false });
const MARKED = { question: "Hello", turns: [[marked(1)], [marked(2), marked(3)]] };

/** A span of another kind, or an attribute of another name, is a valid trace of something else. */
function isAnotherTrace({ path, change }) {
  return /^(?:key|run_type|type|value|stringValue|mlflow.spanType)$/.test(path.at(-1)) && change === "text" ||
    /^(?:key|value)$/.test(path.at(-1)) && change === "JSON text";
}

for (const [name, { write }] of Object.entries(WRITERS)) {
  Deno.test(`no change to one value of ${name} hides a call that is still in the file`, () => {
    const copies = [...damagedCopies(write(MARKED))].filter((copy) => !(name in SPAN_WRITERS && isAnotherTrace(copy)));
    return fc.assert(
      fc.asyncProperty(fc.noBias(fc.nat(copies.length - 1)).map((at) => copies[at]), async (copy) => {
        const text = JSON.stringify(copy.value);
        const left = MARKED.turns.flat().filter(({ tool, args }) => text.includes(tool) && text.includes(args.x));
        const data = { source: source(text), value: JSON.parse(text), placeOf: () => "trace.json" };
        const found = await readOrRefused(() => callsIn(data));
        assert.ok(!found || found.length >= left.length);
        if (!(name in SPAN_WRITERS)) return;
        // A span whose trace id changed is in another trace.
        const exported = await readOrRefused(() => exportedCalls(text));
        assert.ok(!exported || exported.others.length > 0 || exported.calls.length >= left.length);
      }),
      { ...SEEDED, numRuns: 100 },
    );
  });
}
