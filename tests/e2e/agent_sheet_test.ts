import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";

const HEADER = "ID,Question,Expected tool,Expected args,Expected,Owner,Notes on risk\r\n";
const ROWS = `oslo,Oslo,weather,{'city': 'Oslo'},,me\r\nhi,Hello,,,[],\r\n` +
  `rome,Rome,,,"[{""tool"": ""weather"", ""args"": {""city"": ""Rome""}}]",\r\n`;
const AGENT = `
for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
  const { id, input } = JSON.parse(line);
  const output = input === "Hello" ? [] : [{ tool: "weather", args: { city: input } }];
  console.log(JSON.stringify({ id, output }));
}`;

async function runOn(sheet, options = {}) {
  using files = folder({
    "cases.csv": sheet,
    "agent.js": AGENT,
    "suite.json": {
      agent: { ...options, cases: "cases.csv", trace: { command: [Deno.execPath(), "run", "agent.js"] } },
    },
  });
  return await files.run(["run", "suite.json", "--live"]);
}

Deno.test("an agent is asked a sheet's questions, and held to its calls", async () => {
  const passed = await runOn(`\uFEFF${HEADER}${ROWS}`);
  assert.equal(passed.code, 0, passed.stderr);
  const failed = await runOn(HEADER + ROWS.replace("oslo,Oslo", "oslo,Bergen"));
  assert.equal(failed.code, 1);
  assert.match(failed.stdout, /oslo .*\n.*city: expected "Oslo", found "Bergen"/);
  assert.equal((await runOn("id,question,expected_tool,contains\na,Oslo,weather,sunny\n")).code, 1);
});

Deno.test("a sheet of agent cases is refused when part of it would go unchecked", async () => {
  for (
    const [sheet, message] of [
      ["id,question,expected_tool,containz\na,Oslo,weather,sunny\n", /unknown column "containz"/],
      [",id,question,expected_tool\n0,a,Oslo,weather\n1;b;Rome;weather\n", /cases.csv:3: /],
      ["id,question,expected_tool\na,Oslo,\n", /cases.csv:2: .*no expected call/],
      ["id,question,expected_tool\na,Oslo,find\na,Oslo,weather\n", /cases.csv:3: duplicate id "a"/],
      ["id,question,expected_tool,expected_args\na,Oslo,weather,city=Oslo\n", /expected_args: not valid JSON/],
      ["id,question,expected_tool,expected\na,Oslo,weather,[]\n", /fill in either/],
    ]
  ) {
    const { code, stderr } = await runOn(sheet);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("a cell may list several tools, and pandas' empty row is no case", async () => {
  const sheet = (tools) => `,id,question,expected_tool\n0,a,Oslo,"${tools}"\n1,,,\n`;
  const options = { order: "lax", extra: "fail", ignore: ["find_*"] };
  for (
    const tools of ["find_city, weather", "find_city -> weather", "find_city\nweather", "['find_city', 'weather']"]
  ) {
    assert.equal((await runOn(sheet(tools), options)).code, 0, tools);
    assert.match((await runOn(sheet(tools.replace("weather", "book")), options)).stdout, /book was never called/);
  }
});

Deno.test("ignore does not take away all that a case expects in silence", async () => {
  const options = { extra: "fail", ignore: ["find_*"] };
  const typed = await runOn("id,question,expected_tool\na,Hello,find_city then book\n", options);
  assertRefused(typed, /cases.csv:2: ignore drops every call/);
  using files = folder({ "cases.json": [{ id: "a", trace: [], expected: [{ tool: "find_city" }], ...options }] });
  const recorded = await files.run(["agent", "--cases", "cases.json"]);
  assert.match(recorded.stdout, /^PASS: [^]*ignore drops every expected call of 1 case/m);
});

Deno.test("a number where text belongs is told to take quotes", async () => {
  using files = folder({ "golden.yaml": "- { id: a, checks: [{ type: contains, value: 700 }] }", "out.jsonl": "{}" });
  const { stderr } = await files.run(["prompts", "golden.yaml", "out.jsonl", "out.jsonl"]);
  assert.match(stderr, /expected a string, found a number\. Put it in quotes\./);
});
