// Usage: deno run -A scripts/provider_fixtures/main.ts. Writes tests/harness/providers/fixtures again: what LiteLLM's
// /v1/messages and botocore make of our requests to Anthropic and Bedrock.
import { join } from "node:path";
import { ROOT } from "../deno.ts";
import { pythonPeer } from "../bench/peers.ts";
import { throughBotocore } from "./botocore.ts";
import { throughLiteLlm } from "./litellm.ts";

const FOLDER = join(ROOT, "tests", "harness", "providers", "fixtures");
const PACKAGES = ["litellm[proxy]==1.108.22", "botocore==1.45.11"];

const bin = await pythonPeer("provider-fixtures", PACKAGES);
if (!bin) throw new Error(`${PACKAGES.join(" and ")} could not be installed. This needs Python.`);
const fixtures = { litellm: await throughLiteLlm(bin), botocore: await throughBotocore(bin) };
for (const [name, fixture] of Object.entries(fixtures)) {
  await Deno.writeTextFile(join(FOLDER, `${name}.json`), `${JSON.stringify(fixture, null, 2)}\n`);
}
