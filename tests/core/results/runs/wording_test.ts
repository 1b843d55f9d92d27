import assert from "node:assert/strict";
import { shortName } from "../../../../core/base/text.ts";
import { explaining, render } from "../../../../core/report/formats.ts";
import { renderMarkdown } from "../../../../core/report/markdown.ts";
import { liveBlocks } from "../../../../core/suite/live/result.ts";
import { call, calls, FAIL, offered, PASS, reportOn, runs, summaryOf } from "./support.ts";

Deno.test("a failed case gives its tool's error, and the warning says only what happened", async () => {
  const locked = { ...FAIL, ...calls(call("search", "server_error")), errors: ["search: locked (E4711)"] };
  const traced = { ...FAIL, trace: [{ tool: "get", args: {}, turn: 0, error: true, result: "gone" }] };
  const [{ failures, warnings }] = (await summaryOf(runs([locked, traced]))).profiles;
  assert.deepEqual(failures.map(({ reason }) => reason), [
    "error from search: locked (E4711); no refund in it",
    "error from get: gone; no refund in it",
  ]);
  assert.deepEqual(warnings, ["a: 1 tool call failed."]);
});

Deno.test("a tool whose description and schema both changed shows both", async () => {
  const file = (n, row) =>
    runs([{ ...row, tool_wordings: { [`d${n}`]: `Text ${n}`, [`s${n}`]: `Schema ${n}` } }], {
      tools: [offered("search", { description_digest: `d${n}`, schema_digest: `s${n}` })],
    });
  const text = await render(await reportOn(file(2, FAIL), { baseline: file(1, PASS), drop: ["pass_rate"] }), "table");
  assert.match(text, /was: Text 1\n.*now: Text 2\n.*search's schema was: Schema 1\n.*now: Schema 2\n/);
});

Deno.test("a replayed cost is not shown as nothing, nor a small latency as 0", async () => {
  const row = { n_replayed: 2, cost_usd: 0, latency_s: 0.0002, tags: ["t"] };
  const report = await reportOn(runs([row], { gates: [{ metric: "latency_s", threshold: 1, isCeiling: true }] }));
  assert.doesNotMatch(await render(await explaining(report, "q1"), "table"), /\$0/);
  assert.match(await render(report, "markdown"), /\| t \| 1 \|.* 0\.0002 \|/);
  const targets = [{ name: "a", description: "a model", calls: 2, replayed: 2, costUsd: 0, outages: [] }];
  assert.match(renderMarkdown({ title: "", blocks: liveBlocks({ targets }) }), /\| unknown \|/);
});

Deno.test("long names are shortened to where they differ, and never to the same text", () => {
  const short = (...names) => names.map((name) => shortName(name, names));
  const stem = "frontier-instruct-2026-10-01";
  assert.deepEqual(short(`${stem}-large`, `${stem}-mini`, "small"), ["…large", "…mini", "small"]);
  const alike = ["a", "b"].flatMap((vendor) => [`${vendor}/${stem}-large`, `${vendor}/${stem}-mini`]);
  assert.deepEqual(short(...alike), alike);
});
