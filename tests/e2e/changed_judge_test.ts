import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";

Deno.test("a changed judge or rubric stops the drop gates that rest on it, and no others", async () => {
  await using endpoint = scriptedEndpoint(() => JSON.stringify({ tone: { reason: "Fine.", score: 4 } }));
  const suite = (id, description) => ({
    cases: "cases.json",
    target: "outputs.json",
    providers: { local: { base_url: endpoint.url } },
    judge: { id, provider: "local", controls: false },
    dimensions: [{ name: "tone", description }],
  });
  using dir = folder({
    "cases.json": [{ id: "a", input: "Hello?", checks: [{ type: "contains", value: "Hi" }] }],
    "outputs.json": { a: "Hi there" },
    "evalsmith.yaml": suite("first", "Is it polite?"),
  });
  assert.equal((await dir.run(["run", "--live", "--report", "main.json"])).code, 0);
  const gate = (metric, ...more) =>
    dir.run(["run", "--live", "--baseline", "main.json", "--fail-on-drop", metric, ...more]);
  assert.equal((await gate("tone=0.1")).code, 0);

  for (
    const [changed, cause] of [
      [suite("first", "Is it short?"), /the rubric or the judge's settings changed/],
      [suite("second", "Is it polite?"), /the judge was first and is now second/],
    ]
  ) {
    dir.write("evalsmith.yaml", JSON.stringify(changed));
    const { code, stdout, stderr } = await gate("tone=0.1");
    assert.equal(code, 2);
    assert.match((stdout + stderr).replace(/\s+/g, " "), cause);
    assert.equal((await gate("tone=0.1", "--accept-changes")).code, 0);
    assert.equal((await gate("pass_rate")).code, 0);
  }
});
