import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";

const GATE = ["retrieval", "labels.json", "run.json", "--baseline-run", "main.json", "--fail-on-drop", "recall@1=0.02"];

Deno.test("a failed drop gate names the question and what it lost, in every text format", async () => {
  using dir = folder({
    "labels.json": [{ id: "q", question: "Refunds?", relevant_ids: ["a", "b"], snippets: ["30 days"] }],
    "main.json": { q: [{ id: "a", text: "In 30 days." }, { id: "b", text: "By card." }] },
    "run.json": { q: [{ id: "x", text: "Plans." }, { id: "b", text: "By card." }] },
  });
  const cause = 'q (Refunds?): was "a" at rank 1, "b" at rank 2; now "b" at rank 2, "a" never retrieved.';
  const { code, stdout } = await dir.run([...GATE, "--report", "r.md", "--report", "r.xml"]);
  assert.equal(code, 1);
  assert.ok(stdout.includes(cause), stdout);
  for (const name of ["r.md", "r.xml"]) assert.match(dir.read(name), /Refunds\?.*never retrieved/);
  const bySnippets = await dir.run([...GATE, "--labels", "snippets"]);
  assert.match(bySnippets.stdout, /was found at rank 1; now "30 days" never retrieved/);
});
