import assert from "node:assert/strict";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { compileRegex } from "../../../core/matching/regex.ts";
import { assertInputError } from "../../support/assert.ts";

Deno.test("a runaway is stopped and named inside a worker", async () => {
  const module = (name) => JSON.stringify(import.meta.resolve(`../../../core/matching/${name}.ts`));
  const code = `import { mapGuarded } from ${module("guard")}; import { compileRegex } from ${module("regex")};
    const texts = ["a", "a".repeat(60) + "!"];
    try { mapGuarded(texts, compileRegex("^(a+)+$").test, (text) => text.length); } catch (e) { postMessage(e.message); }`;
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(code)}`, { type: "module" });
  const message = await new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  }).finally(() => worker.terminate());
  assert.match(message, /^61: the regex \/\^\(a\+\)\+\$\/ takes too long/);
});

Deno.test("many matches that are each slow add up to a runaway", async () => {
  const texts = new Array(100_000).fill(`${"a".repeat(26)}!`);
  await assertInputError(() => mapGuarded(texts, compileRegex("^(a+)+$").test), /runaway/);
});

Deno.test("honest work that outlasts the timeout finishes, each item once", () => {
  const { test } = compileRegex("^a+$");
  let attempts = 0;
  const outputs = mapGuarded(["a", "b", "aa"], (text) => {
    // Quick matches without end, until the guard has stopped this item once.
    if (text === "b" && attempts++ === 0) { while (true) test(text); }
    return test(text);
  });
  assert.deepEqual(outputs, [true, false, true]);
  assert.equal(attempts, 2);
});

Deno.test("a match is guarded after work that had none, even if the work catches errors or guards a part itself", async () => {
  const { test } = compileRegex("^(a+)+$");
  const work = (text) => {
    mapGuarded([text], String);
    try {
      return text.length > 1 && test(text);
    } catch {
      return "caught";
    }
  };
  assert.deepEqual(mapGuarded(["a", "aa", "ab"], work), [false, true, false]);
  await assertInputError(() => mapGuarded(["a", `${"a".repeat(60)}!`], work), /takes too long/);
});
