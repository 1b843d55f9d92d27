import assert from "node:assert/strict";
import * as fc from "fast-check";
import { annotation, outputLines, summaryMarkdown } from "../../../cli/action/runner.ts";
import { SEEDED } from "../../support/assert.ts";

const awkward = fc.string({
  unit: fc.constantFrom("\n", "\r", "\u2028", "%0A", "%", "::", "#", "##[", "[", "<<", "a"),
});

Deno.test("any text gives one annotation and one output line, with no command inside", async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      assert.match(annotation(text), /^::error title=evalsmith::(?:[^%\r\n]|%25)*\n$/);
      assert.match(outputLines({ winner: text }), /^winner=.*\n$/);
      assert.doesNotMatch(annotation(text) + outputLines({ winner: text }), /##\[/);
    }),
    SEEDED,
  );
});

Deno.test("a summary is cut to the runner's limit in bytes, and keeps its verdict", () => {
  const large = { kind: "list", items: Array(100).fill("語".repeat(1900)) };
  const blocks = [{ kind: "note", text: "small" }, large, large, { kind: "verdict", status: "fail", reason: "why" }];
  const markdown = summaryMarkdown({ title: "suite", blocks });
  assert.ok(new Blob([markdown]).size <= 1024 * 1024);
  assert.match(markdown, /^# suite\n\n\*\*FAIL\*\*: why\n\nThe rest is left out/);
});
