import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";

const HEADER = "ID,Question,Expected tool,Expected args,Expected,Notes owner\r\n";
const ROWS = `oslo,Oslo,weather,{'city': 'Oslo'},,me\r\nhi,Hello,,,[],\r\n` +
  `rome,Rome,,,"[{""tool"": ""weather"", ""args"": {""city"": ""Rome""}}]",\r\n`;
const AGENT = `
for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
  const { id, input } = JSON.parse(line);
  const output = input === "Hello" ? [] : [{ tool: "weather", args: { city: input } }];
  console.log(JSON.stringify({ id, output }));
}`;

async function runOn(sheet) {
  using files = folder({
    "cases.csv": sheet,
    "agent.js": AGENT,
    "suite.json": { agent: { cases: "cases.csv", trace: { command: [Deno.execPath(), "run", "agent.js"] } } },
  });
  return await files.run(["run", "suite.json", "--live"]);
}

Deno.test("an agent is asked a sheet's questions, and held to its calls", async () => {
  const passed = await runOn(`\uFEFF${HEADER}${ROWS}`);
  assert.equal(passed.code, 0, passed.stderr);
  const failed = await runOn(HEADER + ROWS.replace("oslo,Oslo", "oslo,Bergen"));
  assert.equal(failed.code, 1);
  assert.match(failed.stdout, /oslo: .*city: expected "Oslo", found "Bergen"/);
});

Deno.test("a sheet of agent cases is refused when part of it would go unchecked", async () => {
  for (
    const [sheet, message] of [
      ["id,question,expected_tool,contains\na,Oslo,weather,sunny\n", /unknown column "contains"/],
      ["id,question,expected_tool\na,Oslo,\n", /cases.csv:2: .*no expected call/],
      ["id,question,expected_tool\na,Oslo,find\na,Oslo,weather\n", /cases.csv:3: .*"a" is repeated/],
      ["id,question,expected_tool,expected_args\na,Oslo,weather,city=Oslo\n", /expected_args: cannot read/],
      ["id,question,expected_tool,expected\na,Oslo,weather,[]\n", /fill in either/],
    ]
  ) {
    const { code, stderr } = await runOn(sheet);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("a number where text belongs is told to take quotes", async () => {
  using files = folder({ "golden.yaml": "- { id: a, checks: [{ type: contains, value: 700 }] }", "out.jsonl": "{}" });
  const { stderr } = await files.run(["prompts", "golden.yaml", "out.jsonl", "out.jsonl"]);
  assert.match(stderr, /expected a string, found a number\. Put it in quotes\./);
});
