import assert from "node:assert/strict";
import * as fc from "fast-check";
import { left, list, note, table } from "../../../core/base/blocks.ts";
import { renderResultJson } from "../../../core/report/json.ts";
import { renderJunit } from "../../../core/report/junit.ts";
import { renderMarkdown } from "../../../core/report/markdown.ts";
import { renderTerminal } from "../../../core/report/terminal.ts";
import { SEEDED } from "../../support/assert.ts";

Deno.test("Markdown shows users' text as text", () => {
  const blocks = [
    ...table([left("id")], ["a|b\n<img src=x> ![x](https://e.test) `c` hit_rate@5 _d_"], (text) => [text]),
    note("# not a heading"),
    ...list(["1. not a list"], String),
  ];
  assert.equal(
    renderMarkdown({ title: "*t*", blocks }),
    [
      "# \\*t\\*",
      "| id |\n| --- |\n| a\\|b\\\\n&lt;img src=x&gt; !\\[x\\](https\\://e.test) \\`c\\` hit_rate@5 \\_d\\_ |",
      "\\# not a heading",
      "- 1\\. not a list\n",
    ].join("\n\n"),
  );
});

Deno.test("long lists are capped and say how much is left out", () => {
  const text = renderTerminal({ title: "t", blocks: list([...Array(50).keys()], String, { total: 70 }) }, false);
  assert.match(text, / {2}- 19\n\n… and 50 more\.\n$/);
});

Deno.test("the terminal gets colour only when asked", () => {
  const document = {
    title: "t",
    blocks: [...table([left("a")], ["b"], (text) => [text]), { kind: "verdict", status: "fail", reason: "r" }],
  };
  assert.ok(renderTerminal(document, { colour: true }).includes("\x1b[31mFAIL"));
  assert.ok(!renderTerminal(document, {}).includes("\x1b"));
});

Deno.test("JUnit escapes markup, drops illegal characters and keeps repeated names apart", () => {
  const name = 'a"<&amp;>\0\uD800\uFFFF';
  const cases = [{ name, failure: "]]></failure>\nmore" }, { name, failure: "" }];
  const xml = renderJunit({ name: "true", verdict: { status: "fail" }, testSuites: () => [{ name: "s", cases }] });
  const escaped = "a&quot;&lt;&amp;amp;&gt;\\u0000\uFFFD\\uffff";
  assert.ok(xml.includes(`<testcase name="${escaped}" classname="evalsmith.s" time="0">`), xml);
  assert.ok(xml.includes(`<testcase name="${escaped} (2)"`));
  assert.ok(xml.includes(">]]&gt;&lt;/failure&gt;\nmore</failure>") && xml.includes(">failure</failure>"));
  assert.match(xml, /<testsuites name="true" tests="2" failures="2"/);
});

Deno.test("a JSON result reads back as it was, with each query or case on one line", async () => {
  const rendered = async (value) => (await Array.fromAsync(renderResultJson(value))).join("");
  await fc.assert(
    fc.asyncProperty(fc.jsonValue({ depthSize: "large" }), async (value) => {
      assert.equal(JSON.stringify(JSON.parse(await rendered(value))), JSON.stringify(value));
    }),
    SEEDED,
  );
  assert.equal(
    await rendered({ gone: undefined, a: { list: [{ b: ["\x9b"] }], none: [] } }),
    '{\n  "a": {\n    "list": [\n      {"b":["\\u009b"]}\n    ],\n    "none": []\n  }\n}\n',
  );
});
