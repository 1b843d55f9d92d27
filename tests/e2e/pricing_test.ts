import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { failure, inTurn, scriptedEndpoint } from "../support/endpoint.ts";

const listed = (id, prompt, completion, supported_parameters = ["tools"]) => ({
  id,
  name: id.toUpperCase(),
  context_length: 8000,
  pricing: { prompt, completion },
  supported_parameters,
});

Deno.test("pricing lists tool-capable models cheapest first, and keeps the old file when it cannot", async () => {
  const data = [
    listed("router", "-1", "-1"),
    listed("dear", "0.000003", "0.000015"),
    listed("toolless", "0", "0", ["temperature"]),
    listed("cheap", "0.0000001", "0.0000004"),
    listed("free", "0", "0"),
    listed("unstated", "", undefined),
  ];
  await using server = scriptedEndpoint(inTurn({ data }, failure(500), { data: [] }, new Response("<html>")));
  using dir = folder();
  const refresh = () => dir.run(["pricing", "--url", server.url]);
  assert.equal((await refresh()).code, 0);
  const written = dir.read("pricing.json");
  assert.deepEqual(JSON.parse(written)[1], {
    id: "cheap",
    name: "CHEAP",
    context: 8000,
    in_per_M: 0.1,
    out_per_M: 0.4,
  });
  assert.deepEqual(JSON.parse(written).map(({ id, in_per_M }) => [id, in_per_M]), [
    ["free", 0],
    ["cheap", 0.1],
    ["dear", 3],
    ["router", null],
    ["unstated", null],
  ]);
  for (const pattern of [/HTTP 500/, /no model/, /not a list/]) assertRefused(await refresh(), pattern);
  assert.equal(dir.read("pricing.json"), written);
});
