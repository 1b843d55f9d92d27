import { COMMIT_VARIABLES } from "../cli/flags.ts";
import { ensureChromium } from "./chromium.ts";
import { deno } from "./deno.ts";

// Once, here: test files run in parallel, and must not each start an installer.
const env = { EVALSMITH_CHROMIUM: await ensureChromium(), DENO_NO_UPDATE_CHECK: "1" };
// Tests compare results, which record the commit and the time in CI.
for (const name of COMMIT_VARIABLES) Deno.env.delete(name);
await deno(["test", "--allow-all", "--no-check", "--parallel", ...Deno.args], env);
