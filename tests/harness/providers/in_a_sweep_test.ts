import assert from "node:assert/strict";
import { failure } from "../../support/endpoint.ts";
import { callsThenAnswers, questions, sweepFolder, swept, toolResults, toolServer } from "../../support/sweep.ts";

Deno.test("a password that a tool echoes reaches no model and no file", async () => {
  const env = { DB_URL: "${TEST_DB_URL}", CACHE: "redis://:pw4cache@cache" };
  await using place = sweepFolder({
    mcp: { stdio: { ...toolServer(), env } },
    model: callsThenAnswers(["search", { env: true }]),
    files: { ".env": "OTHER=1\rTEST_DB_URL=postgres://app:hunter2@db/x\r" },
  });
  await place.sweep();
  assert.equal(JSON.parse(toolResults(place.requests[1])[0]).DB_URL, "[redacted]");
  const written = [...Deno.readDirSync(place.file("results"))].map(({ name }) => place.read(`results/${name}`));
  for (const text of [...written, ...place.requests.map(({ text }) => text)]) {
    assert.doesNotMatch(text, /hunter2|pw4cache/);
  }
});

Deno.test("the quota for free models stops each of them at once, and the others finish", async () => {
  const { rows, requests, errors } = await swept({
    models: [{ id: "a:free" }, { id: "b:free" }, { id: "c" }],
    judge: null,
    asked: questions(3),
    model: ({ body }) => body.model === "c" ? "Hi." : failure(429, "Rate limit exceeded: free-models-per-day"),
  });
  assert.deepEqual(requests.map(({ body }) => body.model), ["a:free", "b:free", "c", "c", "c"]);
  assert.equal(rows.filter(({ status }) => status === "ok").length, 3);
  assert.match(errors, /the model a:free was stopped/);
});
