import assert from "node:assert/strict";
import { pathSource } from "../../core/input/source.ts";
import { loadPrices } from "../../harness/run/spend/prices.ts";
import { loadConfig } from "../../harness/sweep/config.ts";
import { assertInputError } from "../support/assert.ts";
import { folder } from "../support/cli.ts";
import { loadQuestions } from "../support/sweep.ts";

const source = (name, content) => ({
  kind: "text",
  name,
  text: typeof content === "string" ? content : JSON.stringify(content, null, 1),
});
const plain = (questions) => questions.map(({ checks: _, calls: __, ...fields }) => fields);

Deno.test("questions read alike from JSON, JSONL, YAML and spreadsheets", async () => {
  const first = {
    id: 1,
    category: "a",
    question: "Why, though?",
    checks: [{ type: "contains", value: "x" }],
    maxCalls: 2,
  };
  const second = { id: "007", question: "Two\nlines", expectation: "Short." };
  const clean = plain(await loadQuestions(source("q.json", [first, second])));
  assert.deepEqual(clean.map(({ id }) => id), ["1", "007"]);
  const cell = '"[{""type"": ""contains"", ""value"": ""x""}]"';
  const forms = {
    "q.jsonl": [{ ...first, expectation: null, remarks: "mine" }, { ...second, category: null, checks: null }].map((
      q,
    ) => JSON.stringify(q)).join("\r\n"),
    "q.yaml": `- ${JSON.stringify(first)}\n- id: 007\n  question: "Two\\nlines"\n  expectation: Short.`,
    "pandas.csv":
      `,id,category,question,expectation,checks,maxCalls\n0,1,a,"Why, though?",,${cell},2.0\n1,007,,"Two\nlines",Short.,,\n`,
    "pandas_lists.csv":
      `id,category,question,expectation,checks,maxCalls\n1,a,"Why, though?",,"[{'type': 'contains', 'value': 'x'}]",2\n007,,"Two\nlines",Short.,,\n`,
    "excel.csv":
      `\uFEFFOur questions\r\n\r\nID;Category;Question;Expectation;Checks;Max Calls\r\n1;a ;Why, though?;;${cell};2\r\n;;;;;\r\n007;;"Two\r\nlines";Short.;;\r\n`,
  };
  for (const [name, text] of Object.entries(forms)) {
    assert.deepEqual(plain(await loadQuestions(source(name, text))), clean, name);
  }
});

Deno.test("a question that would be misread or check nothing is refused at its place", async () => {
  const one = { id: "a", question: "?" };
  const cases = [
    [[], /q.json: no cases/],
    [[one, one], /q.json:\d+: case 2: duplicate id "a"/],
    [[{ id: "a", question: " " }], /question: must not be empty/],
    [[{ ...one, expected_call: [] }], /Did you mean "expected_calls"/],
    [[{ ...one, contain: "x" }], /unknown key "contain".*Did you mean "contains"/],
    [[{ ...one, expected_calls: [] }], /any calls would pass/],
    [[{ ...one, checks: [{ type: "contain", value: "x" }] }], /Did you mean "contains"/],
    [[{ ...one, checks: [{ type: "json_schema", schema: { type: "nope" } }] }], /q.json:\d+: case 1: checks\[0]/],
  ];
  for (const [questions, pattern] of cases) {
    await assertInputError(() => loadQuestions(source("q.json", questions)), pattern);
  }
  await assertInputError(
    () => loadQuestions(source("q.csv", "id,question,checks\na,?,[x")),
    /q.csv:2: .*not valid JSON/,
  );
});

const provider = { base_url: "http://127.0.0.1:1/v1" };
const config = {
  providers: { only: provider },
  mcp: { stdio: { command: "server" } },
  models: [{ id: "a" }],
  profiles: [{ name: "p", questions: "q.json" }],
};

Deno.test("an omitted provider is the only one, or else openrouter", async () => {
  const providerIn = async (providers) =>
    (await loadConfig(source("c.json", { ...config, providers }))).targets[0].provider;
  assert.equal(await providerIn({ only: provider }), "only");
  assert.equal(await providerIn({ x: provider, openrouter: provider }), "openrouter");
  await assertInputError(
    () => providerIn({ x: provider, y: provider }),
    /unknown provider "openrouter". Valid choices: x, y/,
  );
});

Deno.test("a mistake in the config is named with its line, and a pasted key is not repeated", async () => {
  const cases = [
    [{ run: { concurency: 2 } }, /c.json:\d+: run.concurency: unknown key.*Did you mean "concurrency"/],
    [{ models: [{ id: "a" }, { id: "b", label: "a" }] }, /duplicate label "a"/],
    [{ models: [{ id: "a", params: { stream: true } }] }, /cannot set/],
    [{ mcp: { transport: "http", stdio: { command: "x" } } }, /mcp.http: missing/],
    [{ providers: { p: { base_url: "localhost:8080" } } }, /must be an http/],
    [{ providers: { p: { ...provider, api_key_env: "sk-pasted" } } }, /^(?!.*sk-pasted).*must name the variable/],
    [{ profiles: [{ name: "p", questions: "q", dimensions: [{ name: "pass_rate" }] }] }, /built-in gate/],
  ];
  for (const [change, pattern] of cases) {
    await assertInputError(() => loadConfig(source("c.json", { ...config, ...change })), pattern);
  }
});

Deno.test("prices read alike as a list or by id, and an unknown one is absent", async () => {
  const rates = {
    a: { in_per_M: 1, out_per_M: "2.5" },
    free: { in_per_M: 0, out_per_M: 0 },
    varies: { in_per_M: -1, out_per_M: null },
  };
  using dir = folder({
    "map.json": rates,
    "list.json": `\uFEFF${JSON.stringify(Object.entries(rates).map(([id, rate]) => ({ id, name: id, ...rate })))}`,
    "comma.json": { a: { in_per_M: "1,5", out_per_M: "" } },
  });
  const expected = new Map([["a", { in_per_M: 1, out_per_M: 2.5 }], ["free", { in_per_M: 0, out_per_M: 0 }]]);
  for (const name of ["map.json", "list.json"]) assert.deepEqual(await loadPrices(dir.file(name)), expected);
  await assertInputError(
    () => loadPrices(dir.file("comma.json")),
    /comma.json:3: .*in_per_M: expected a number/,
    /out_per_M/,
  );
  await assertInputError(() => loadPrices(dir.file("absent.json")), /cannot read it/);
});

Deno.test("placeholders in a config, and a question's own columns, are accepted", async () => {
  const load = (change) => loadConfig(source("c.json", { ...config, ...change }));
  const both = (transport, command, url) => load({ mcp: { transport, stdio: { command }, http: { url } } });
  assert.equal((await both("stdio", "server", "...")).mcp.http, undefined);
  assert.equal((await both("http", "", provider.base_url)).mcp.stdio, undefined);
  await assertInputError(() => both("http", "server", "..."), /c.json:\d+: mcp.http.url: must be an http/);
  await assertInputError(() => both("stdio", " ", provider.base_url), /mcp.stdio.command: must not be empty/);
  for (const api_key_env of ["", null]) {
    const models = [{ id: "a", label: null, provider: null }];
    const loaded = await load({ providers: { p: { ...provider, api_key_env } }, models });
    assert.partialDeepStrictEqual(loaded.targets[0], { label: "a", provider: "p" });
  }
  const [{ id }] = await loadQuestions(source("q.json", [{ id: "a", question: "?", qid: 7, owner: "billing" }]));
  assert.equal(id, "a");
});

Deno.test("a profile's questions may be a file with fields", async () => {
  const questions = { file: "asked.json", fields: { records: "tasks", id: "key", input: "prompt.text" } };
  using dir = folder({
    "c.json": { ...config, profiles: [{ ...config.profiles[0], questions }] },
    "asked.json": { tasks: [{ key: "a", prompt: { text: "Why?" } }] },
  });
  const { profiles, files } = await loadConfig(pathSource(dir.file("c.json")));
  assert.deepEqual((await profiles[0].load()).cases.map(({ id, question }) => [id, question]), [["a", "Why?"]]);
  assert.ok(files().includes(dir.file("asked.json")));
});
