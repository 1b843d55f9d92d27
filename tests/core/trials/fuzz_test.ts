import * as fc from "fast-check";
import assert from "node:assert/strict";
import { renderMarkdown } from "../../../core/report/markdown.ts";
import { toolCallsResult } from "../../../core/results/agent/result.ts";
import { conclude } from "../../../core/suite/conclude.ts";
import { suiteReport } from "../../../core/suite/report.ts";
import { SEEDED } from "../../support/assert.ts";
import { evaluateAgent, source } from "../../support/calls.ts";
import { EXPORTS } from "./exports.ts";
import { TRACES } from "./traces.ts";

const EXPECTED = [
  { tool: "a", args: { x: 1, y: { type: "range", min: 0, optional: true } }, allowError: true },
  { tool: "b", args: { x: { type: "one_of", values: [1] }, y: { type: "subset", value: { z: [1] } } } },
  { tool: "c", args: { x: { type: "contains", value: "a" }, y: { type: "absent" } } },
];
const CASES = [{ id: "x", trace: [{ tool: "a", args: { x: 1 } }], expected: EXPECTED, order: "lax", forbid: ["z*"] }];

const oddValues = fc.constantFrom(
  ...["null", "true", "0", "-1.5", "1e999", "12345678901234567890123", '""', '"["', '"tool_use"', '"__proto__"'],
  ...["[]", "{}", "[null]", "[[]]", "[{}]", '{"toString": 1, "valueOf": 1}', '[{"toString": 1}]', '{"type": "x_call"}'],
);

/** Where each key and value of some JSON text lies, objects and lists too. */
function spansOf(text) {
  const spans = [];
  const open = [];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[\w.-]+|[[\]{}]/g)) {
    if (token === "[" || token === "{") open.push(index);
    else spans.push([token === "]" || token === "}" ? open.pop() : index, index + token.length]);
  }
  return spans;
}

/** The text with one or two values replaced, or cut short. */
function damaged(content) {
  const { text } = source(content);
  const edits = fc.array(fc.tuple(fc.nat(), oddValues), { minLength: 1, maxLength: 2 }).map((list) =>
    list.reduce((text, [at, value]) => {
      const spans = spansOf(text);
      const [start, end] = spans[at % spans.length];
      return text.slice(0, start) + value + text.slice(end);
    }, text)
  );
  return fc.oneof({ arbitrary: edits, weight: 9 }, fc.nat(text.length).map((end) => text.slice(0, end)));
}

async function assertResultOrRefusal(job) {
  try {
    const result = await evaluateAgent(job, {});
    toolCallsResult.parse(JSON.parse(JSON.stringify(result)));
    assert.doesNotMatch(
      renderMarkdown(suiteReport(conclude("suite", { toolCalls: result }, [])).document()),
      /NaN|undefined/,
    );
  } catch (error) {
    assert.equal(error.name, "InputError", error.stack);
    for (const problem of error.problems) assert.match(problem, /^[\w[]/);
  }
}

const JOBS = {
  trace: [
    Object.values(TRACES).map(([trace]) => trace),
    (text) => ({ trace: source(text), expected: source(EXPECTED) }),
  ],
  export: [
    Object.values(EXPORTS).map(([trace]) => trace),
    (text) => ({ trace: source(text), expected: source(EXPECTED), errorPattern: "^Error" }),
  ],
  expected: [[EXPECTED], (text) => ({ trace: source(CASES[0].trace), expected: source(text) })],
  cases: [[CASES], (text) => ({ cases: source(text) })],
};

for (const [name, [samples, jobFor]] of Object.entries(JOBS)) {
  Deno.test(`a damaged ${name} file gives a result or a refusal`, () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(...samples.map(damaged)), (text) => assertResultOrRefusal(jobFor(text))),
      { ...SEEDED, numRuns: 600 + 100 * samples.length },
    ));
}
