import { ensureChromium } from "./chromium.ts";
import { deno } from "./deno.ts";

// Once, here: test files run in parallel, and must not each start an installer.
const env = { EVALSMITH_CHROMIUM: await ensureChromium(), DENO_NO_UPDATE_CHECK: "1" };
await deno(["test", "--allow-all", "--no-check", "--parallel", ...Deno.args], env);
