import assert from "node:assert/strict";
import { optionFields } from "../../../../core/cases/calls/options.ts";
import { assertInputError } from "../../../support/assert.ts";
import { check, expectationsOf } from "../../../support/calls.ts";

const MISSING = Symbol("missing");
const long = (digits) => JSON.rawJSON(digits);

async function reasonFor(matcher, value) {
  const { steps } = await check([{ tool: "t", args: value === MISSING ? {} : { x: value } }], [{
    tool: "t",
    args: { x: matcher },
  }]);
  return steps[0].reasons.join("\n").replace("call 1 (t): ", "");
}

/** A matcher, a value that passes, one that fails, and the reason. */
const MATCHES = [
  [1, 1.0, "1", 'x: expected the number 1, found the string "1".'],
  [true, true, 1, "x: expected the boolean true, found the number 1."],
  [
    long("12345678901234567891"),
    long("12345678901234567891"),
    long("12345678901234567892"),
    /found 12345678901234567892/,
  ],
  [{ type: "exact", value: { a: [1] } }, { a: [1] }, { a: [1], b: 2 }, "x.b: not expected, found 2."],
  [
    { type: "subset", value: { a: [{ b: 1 }] } },
    { a: [{ b: 1, c: 2 }], d: 3 },
    { a: [{ b: 2 }] },
    "x.a[0].b: expected 1, found 2.",
  ],
  [{ type: "any" }, null, MISSING, "x: missing."],
  [{ type: "absent" }, MISSING, null, "x: expected no such argument, found null."],
  [{ type: "regex", pattern: "(?i)^a\\d" }, "A1", 1, /matching .*found the number 1/],
  [{ type: "one_of", values: [1, 2] }, 2, "2", 'x: expected one of [1,2], found the string "2".'],
  [{ type: "range", min: 1, max: 2 }, 2, "2", 'x: expected a number from 1 to 2, found the string "2".'],
  [{ type: "range", max: 2 }, -5, null, "x: expected a number up to 2, found null."],
  [{ type: "contains", value: "refund" }, "A Refund", "charge", /containing "refund", found "charge"/],
  [{ type: "contains", value: "a", caseSensitive: true }, "cat", "CAT", /found "CAT"/],
  [{ type: "contains", value: 1 }, [2, 1], "1", /a list containing the number 1, found the string "1"/],
  [
    { type: "json_schema", schema: { type: "array", items: { type: "number" } } },
    [1],
    [1, "2"],
    /^x\[1\]: must be number/,
  ],
];

for (const [matcher, good, bad, reason] of MATCHES) {
  Deno.test(`the matcher ${JSON.stringify(matcher)}`, async () => {
    assert.equal(await reasonFor(matcher, good), "");
    (typeof reason === "string" ? assert.equal : assert.match)(await reasonFor(matcher, bad), reason);
    if (!matcher.type || matcher.type === "absent") return;
    assert.match(await reasonFor(matcher, MISSING), /^x: missing/);
    assert.equal(await reasonFor({ ...matcher, optional: true }, MISSING), "");
    if (bad !== MISSING) assert.notEqual(await reasonFor({ ...matcher, optional: true }, bad), "");
  });
}

Deno.test("a faulty matcher is refused with a remedy", async () => {
  const faults = [
    [{ type: "exakt", value: 1 }, /Did you mean "exact"/],
    [{ type: "exact", value: 1, optinal: true }, /Did you mean "optional"/],
    [{ type: "exact" }, /value: missing/],
    [{ city: "Oslo" }, /Write this object as/],
    [null, /Write this null as/],
    [{ type: "range" }, /needs min, max/],
    [{ type: "range", min: 2, max: 1 }, /min is above max/],
    [{ type: "one_of", values: [] }, /must not be empty/],
    [{ type: "contains", value: "" }, /every text contains/],
    [{ type: "regex", pattern: "(" }, /not a valid regex/],
    [{ type: "json_schema", schema: { requierd: ["a"] } }, /Did you mean "required"/],
    [{ type: "json_schema", schema: { $ref: "#/$defs/gone" } }, /cannot be used/],
  ];
  for (const [x, message] of faults) {
    await assertInputError(() => expectationsOf([{ tool: "t", args: { x } }]), /\[0\]\.args\.x/, message);
  }
});

Deno.test("__proto__ and constructor are arguments like any other", async () => {
  for (const name of ["__proto__", "constructor"]) {
    const call = (value) => ({ tool: "t", args: JSON.parse(`{"${name}": ${value}}`) });
    assert.equal((await check([call(1)], [call(1)])).passed, true);
    assert.equal((await check([call(2)], [call(1)])).passed, false);
    assert.equal((await check(["t"], [call('{"type": "any"}')])).passed, false);
    await assertInputError(() => expectationsOf([call('{"type": "nope"}')]), /unknown value "nope"/);
  }
});

Deno.test("arguments that cannot be read fail every matcher, even absent, but not the name", async () => {
  const expected = [{ tool: "t", args: { x: { type: "absent" } } }];
  assert.match((await check([{ tool: "t" }], expected)).steps[0].reasons[0], /did not record its arguments/);
  assert.match((await check([{ tool: "t", rawArgs: "{" }], expected)).steps[0].reasons[0], /not a JSON object/);
  assert.equal((await check([{ tool: "t" }], ["t"])).passed, true);
});

Deno.test("a call that errored needs allowError, and is otherwise an extra", async () => {
  const failed = { tool: "t", args: {}, error: true };
  assert.match((await check([failed], ["t"])).steps[0].reasons[0], /allowError/);
  assert.equal((await check([failed], [{ tool: "t", allowError: true }])).passed, true);
  assert.deepEqual((await check([failed, "t"], ["t"])).unexpected, [{ index: 0, tool: "t" }]);
});

Deno.test("one inserted call fails strict but no step", async () => {
  const verdict = async (options) => (await check(["a", "x", "b"], ["a", "b"], options)).passed;
  assert.equal((await check(["a", "x", "b"], ["a", "b"])).score, 1);
  const options = [{}, { extra: "allow" }, { order: "ordered" }, { order: "lax" }, { order: "lax", extra: "fail" }];
  assert.deepEqual(await Promise.all(options.map(verdict)), [false, true, true, true, false]);
});

Deno.test("a miss names the nearest call and why", async () => {
  const t = (x, y) => ({ tool: "t", args: { x, y } });
  const [step] = (await check([t(0, 0), "other", t(1, 0)], [t(1, 1)])).steps;
  assert.deepEqual([step.nearestIndex, step.mismatches], [2, [{ path: ["y"], reason: "expected 1, found 0" }]]);
  assert.equal((await check([t(1, 0)], [t(1, 1)])).summary, "0 of 1 expected call matched (strict).");
  const reasons = async (calls, expected) => (await check(calls, expected)).steps.flatMap(({ reasons }) => reasons);
  assert.deepEqual(await reasons(["b", "c", "a"], ["a", "b", "c"]), ["call 3 (a) fits, but is out of order."]);
  assert.deepEqual(await reasons(["a"], ["a", "a"]), ["call 1 (a) fits, but already matches step 1."]);
  assert.deepEqual(await reasons(["x", "get_users"], ["get_user"]), [
    "get_user was never called; the nearest is call 2 (get_users).",
  ]);
  assert.deepEqual(await reasons([], ["a"]), ["a was never called."]);
});

Deno.test("names and globs match in full or bare", async () => {
  assert.equal((await check(["mcp__my_git__push"], ["push"])).passed, true);
  assert.equal((await check(["mcp__git__push"], ["mcp__other__push"])).passed, false);
  assert.equal((await check(["git__push"], ["push"])).passed, false);
  const calls = ["mcp__fs__delete_file", "fs/delete", "fs.delete", "undeleted", "read"];
  const forbidden = async (glob) => (await check(calls, [], { forbid: [glob] })).forbidden.map(({ index }) => index);
  assert.deepEqual(await forbidden("delete_*"), [0]);
  assert.deepEqual(await forbidden("mcp__fs__*"), [0]);
  assert.deepEqual(await forbidden("*delete"), [1, 2]);
  assert.deepEqual(await forbidden("{read,undelete?}"), [3, 4]);
  for (const glob of ["!get_*", "a, b", "^delete", "a|b", "", "delete_.*", ".*delete", "rm.+"]) {
    assert.equal(optionFields.forbid.safeParse([glob]).success, false);
  }
});

Deno.test("forbid matches a name in another Unicode form", async () => {
  const pairs = [["ｄｅｌｅｔｅ＿＊", "delete_all"], ["delete_*", "ｄｅｌｅｔｅ_all"], [
    "lo\u0308schen",
    "l\u00f6schen",
  ]];
  for (const [glob, tool] of pairs) {
    assert.equal((await check([tool], [], { forbid: [glob] })).forbidden.length, 1, glob);
  }
  assert.equal(optionFields.forbid.safeParse(["delete_*，drop_*"]).success, false);
});

Deno.test("ignore drops both sides and keeps positions; forbid comes first; maxCalls comes after", async () => {
  const outcome = await check(["get_a", "b"], ["get_z", "b"], { ignore: ["get_*"], maxCalls: 1 });
  assert.deepEqual([outcome.passed, outcome.steps.length, outcome.steps[0].index, outcome.steps[0].matchedIndex], [
    true,
    1,
    1,
    1,
  ]);
  assert.equal(
    (await check([{ tool: "rm", error: true }, "b"], ["b"], { ignore: ["rm"], forbid: ["rm"] })).passed,
    false,
  );
  assert.match((await check(["b", "b"], ["b"], { order: "lax", maxCalls: 1 })).summary, /2 calls, above maxCalls 1/);
});

Deno.test("an empty expected list scores 1 if it passes, else 0", async () => {
  assert.deepEqual([(await check([], [])).score, (await check(["a"], [])).score], [1, 0]);
});
