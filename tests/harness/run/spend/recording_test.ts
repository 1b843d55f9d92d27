import * as fc from "fast-check";
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { MissingReply } from "../../../../core/llm/failure.ts";
import { askForJson } from "../../../../core/scorers/judge/asking.ts";
import { Endpoint } from "../../../../harness/providers/endpoint.ts";
import { chatModel } from "../../../../harness/providers/model.ts";
import { CostCap } from "../../../../harness/run/spend/cost_cap.ts";
import { Meter } from "../../../../harness/run/spend/meter.ts";
import { masked, unmasked } from "../../../../harness/run/spend/recorded_reply.ts";
import { openRecording } from "../../../../harness/run/spend/recording.ts";
import { Stop } from "../../../../harness/run/stop.ts";
import { SEEDED } from "../../../support/assert.ts";
import { folder } from "../../../support/cli.ts";
import { calling, completion, failure, inTurn, scriptedEndpoint } from "../../../support/endpoint.ts";

const KEY = "sk-very-secret-key";
const caller = { id: "m", provider: "p", params: {} };
const asking = (text) => ({ turns: [{ role: "user", text }] });

/** A folder and a model that by default numbers its replies, for `await using`. */
function studio(script) {
  const dir = folder();
  const server = scriptedEndpoint(script ?? (() => `Reply ${server.requests.length}.`));
  const live = chatModel(new Endpoint({ base_url: server.url, apiKey: KEY, retries: 0 }), caller);
  const open = (mode, more) => openRecording({ folder: dir.file("rec"), mode, remedy: "Record it.", ...more });
  return {
    dir,
    live,
    open,
    requests: server.requests,
    client: async (mode, draw) => (await open(mode)).wrap(caller, live, draw),
    files: async () => (await open("anew")).files,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      dir[Symbol.dispose]();
    },
  };
}

const textsOf = async (complete, ...questions) =>
  (await Promise.all(questions.map((question) => complete(asking(question))))).map(({ text }) => text);

Deno.test("reuse asks only what is missing, anew asks everything, and replay asks nothing", async () => {
  await using place = studio();
  const first = await (await place.client("anew"))(asking("a"));
  const recording = await place.open("reuse");
  const reusing = recording.wrap(caller, place.live);
  assert.deepEqual(await reusing(asking("a")), { ...first, usage: { ...first.usage, costUsd: 0 }, replayed: true });
  assert.deepEqual(await textsOf(reusing, "b"), ["Reply 2."]);
  assert.deepEqual(recording.counts, { asked: 1, replayed: 1 });

  assert.deepEqual(await textsOf(await place.client("anew"), "a"), ["Reply 3."]);
  const replaying = await place.client("replay");
  assert.deepEqual(await textsOf(replaying, "a", "b"), ["Reply 3.", "Reply 2."]);
  await assert.rejects(replaying(asking("c")), /no recorded reply of m to "c" \(sample 1\).*Record it\.$/);
  assert.equal(place.requests.length, 3);
});

Deno.test("a change to any part of the request misses, but a local port does not", async () => {
  await using place = studio();
  const at = (base_url) => ({ providers: { p: { base_url, api: "chat" } } });
  const tool = { name: "t", description: "Finds.", parameters: {} };
  const request = { ...asking("a"), tools: [tool] };
  await (await place.open("anew", at("http://localhost:1/v1"))).wrap(caller, place.live)(request);
  const replay = async ({ url = "http://127.0.0.1:2/v1/", who, draw, ...change }) =>
    (await place.open("replay", at(url))).wrap({ ...caller, ...who }, place.live, draw)({ ...request, ...change });
  assert.equal((await replay({})).text, "Reply 1.");
  const changes = [
    { turns: [{ role: "system", text: "a" }] },
    { tools: [{ ...tool, description: "Seeks." }] },
    { tools: [{ ...tool, parameters: { type: "object" } }] },
    { noMoreCalls: true },
    { temperature: 0 },
    { jsonSchema: {} },
    { draw: { sample: 2 } },
    { who: { id: "n" } },
    { who: { provider: "q" } },
    { who: { params: { seed: 1 } } },
    { url: "https://models.invalid/v1" },
  ];
  for (const change of changes) await assert.rejects(replay(change), MissingReply);
});

Deno.test("a line of format 1 is found by its key and replayed", async () => {
  await using place = studio();
  Deno.mkdirSync(place.dir.file("rec"));
  const line = { key: "141ffbddd8da78943da03a8164822ad4", formatVersion: 1, failure: "too long" };
  Deno.writeTextFileSync(place.dir.file("rec/replies_0001_a.jsonl"), `${JSON.stringify(line)}\n`);
  await assert.rejects((await place.client("replay"))(asking("a")), { kind: "model", message: "too long" });
});

Deno.test("one request asked twice in a run gets one reply, as it will on replay", async () => {
  await using place = studio();
  const recording = await place.open("anew");
  assert.deepEqual(await textsOf(recording.wrap(caller, place.live), "a", "a", "a"), Array(3).fill("Reply 1."));
  assert.deepEqual(await textsOf(recording.wrap(caller, place.live, { sample: 2 }), "a"), ["Reply 2."]);
  assert.deepEqual(recording.counts, { asked: 2, replayed: 0 });
});

Deno.test("a model's failure is recorded and an outage is not, and no file holds the key", async () => {
  const filtered = completion(`Your key is ${KEY}`, { finishReason: "content_filter" });
  await using place = studio(inTurn(failure(400, `prompt is too long for ${KEY}`), filtered, failure(503)));
  for (const mode of ["anew", "replay"]) {
    const complete = await place.client(mode);
    await assert.rejects(complete(asking("long")), { kind: "model", message: /too long/ });
    await assert.rejects(complete(asking("rude")), { kind: "model", message: /content_filter/ });
    await assert.rejects(complete(asking("down")), mode === "anew" ? { kind: "transient" } : MissingReply);
  }
  assert.ok(!Deno.readTextFileSync((await place.files())[0]).includes(KEY));
});

Deno.test("a task's folder spoils no key, and this run's is put back", async () => {
  const recorded = "/tmp/task-aaaa";
  await using place = studio(inTurn(completion(calling(["read", { path: `${recorded}/x` }])), `In ${recorded}.`));
  for (const [mode, dir] of [["anew", recorded], ["replay", "/var/task-b"], ["replay", "C:\\Temp\\$&"]]) {
    const complete = await place.client(mode, { taskDir: dir });
    const { turns } = asking(`Look in ${dir}.`);
    const reply = await complete({ turns });
    assert.deepEqual(reply.calls[0].args, { path: `${dir}/x` });
    turns.push({ role: "assistant", reply }, { role: "tool", callId: reply.calls[0].id, text: `${dir}/x is empty` });
    assert.equal((await complete({ turns })).text, `In ${dir}.`);
  }
  assert.ok(!Deno.readTextFileSync((await place.files())[0]).includes(recorded));
});

Deno.test("masking with one folder and restoring with another is the same as having had the other", async () => {
  const characters = fc.constantFrom("/", "\\", '"', "$&", "é", " ", "n");
  const path = fc.array(characters).map((parts) => `T${parts.join("")}Z`);
  const replyIn = (dir) => ({ text: `in ${dir}\n`, argsText: JSON.stringify({ path: dir }), files: { [dir]: 1 } });
  const property = fc.property(path, path, (before, after) => {
    const stored = masked(JSON.stringify(replyIn(before)), before);
    assert.deepEqual(JSON.parse(unmasked(stored, after)), replyIn(after));
  });
  await fc.assert(property, SEEDED);
});

Deno.test("a file cut anywhere by a kill keeps its whole lines, and a reuse finishes the rest", async () => {
  await using place = studio();
  const complete = await place.client("anew");
  for (const question of ["a", "b"]) await complete(asking(question));
  const [path] = await place.files();
  const whole = Deno.readTextFileSync(path);
  for (let length = whole.indexOf("\n"); length < whole.length - 1; length += 29) {
    Deno.writeTextFileSync(path, whole.slice(0, length));
    const replaying = await place.client("replay");
    assert.deepEqual(await textsOf(replaying, "a"), ["Reply 1."]);
    await assert.rejects(replaying(asking("b")), MissingReply);
  }
  await textsOf(await place.client("reuse"), "a", "b");
  assert.deepEqual(await textsOf(await place.client("replay"), "a", "b"), ["Reply 1.", "Reply 3."]);
});

Deno.test("long lines survive a BOM and CRLF, and a damaged line is named", async () => {
  const long = "é😀".repeat(30_000);
  await using place = studio(() => long);
  await textsOf(await place.client("anew"), "a", "b");
  const [path] = await place.files();
  const whole = Deno.readTextFileSync(path);
  Deno.writeTextFileSync(path, `\ufeff${whole.replaceAll("\n", "\r\n\r\n")}`);
  assert.deepEqual(await textsOf(await place.client("replay"), "a", "b"), [long, long]);
  Deno.writeTextFileSync(path, `${whole}=======\n`);
  await assert.rejects(place.open("replay"), /jsonl:3: not a recorded reply/);
  Deno.writeTextFileSync(path, whole.replace('"cutShort"', '"other"'));
  await assert.rejects(textsOf(await place.client("replay"), "a", "b"), /jsonl:1: not a recorded reply/);
});

Deno.test("a folder that cannot be written is refused before any request", async () => {
  await using place = studio();
  Deno.writeTextFileSync(place.dir.file("file"), "");
  await assert.rejects(place.open("anew", { folder: place.dir.file("file/rec") }), /cannot write it/);
});

Deno.test("two branches that record anew only add files of their own, so they merge", async () => {
  await using place = studio();
  await textsOf(await place.client("anew"), "a");
  const [common] = await place.files();
  const before = Deno.readTextFileSync(common);
  const branch = place.dir.file("branch");
  cpSync(place.dir.file("rec"), branch, { recursive: true });
  await textsOf((await place.open("anew", { folder: branch })).wrap(caller, place.live), "a", "b");
  await textsOf(await place.client("anew"), "a", "c");
  cpSync(branch, place.dir.file("rec"), { recursive: true, force: false });
  assert.deepEqual([(await place.files()).length, Deno.readTextFileSync(common)], [3, before]);
  assert.ok(!(await textsOf(await place.client("replay"), "a", "b", "c")).includes("Reply 1."));
});

Deno.test("through the meter, a judge's replayed replies are free and need no client", async () => {
  await using place = studio(inTurn("Not JSON.", '{"ok": true}'));
  using stop = new Stop();
  const prices = new Map([["m", { in_per_M: 10_000, out_per_M: 0 }]]);
  const runs = [["anew", place.live, 1], ["replay", undefined, 0]];
  for (const [mode, model, cost] of runs) {
    const costCap = new CostCap(5, []);
    const meter = new Meter(caller, model, prices, { costCap, stop, recording: await place.open(mode) });
    const { complete, replies } = meter.clientFor({ sample: 3 });
    const { value } = await askForJson(complete, asking("a"), (json) => ({ value: json.ok }));
    assert.deepEqual([value, replies.map(({ cost }) => cost), costCap.spent], [true, [cost, cost], 2 * cost]);
  }
});

Deno.test("a large recording is replayed from the disk, and a file that changes meanwhile is refused", async () => {
  await using place = studio(({ body }) => `${"é".repeat(2 ** 21)}${body.messages[0].content}`);
  const questions = ["a", "b", "c"];
  const recording = await place.client("anew");
  for (const question of questions) await recording(asking(question));
  const [path] = await place.files();
  const whole = Deno.readTextFileSync(path);
  for (const saved of [whole, `\ufeff${whole}`, whole.replaceAll("\n", "\r\n\r\n"), whole.trim()]) {
    Deno.writeTextFileSync(path, saved);
    const texts = await textsOf(await place.client("replay"), ...questions);
    assert.deepEqual(texts.map((text) => text.slice(-2)), ["éa", "éb", "éc"]);
  }
  const replaying = await place.client("replay");
  Deno.writeTextFileSync(path, whole.trim().split("\n").reverse().join("\n"));
  await assert.rejects(textsOf(replaying, ...questions), /jsonl:1: not a recorded reply/);
});
