import { buildPage } from "./build_page.ts";
import { deno } from "./deno.ts";

await buildPage();
await deno(["fmt", "--check"]);
await deno(["lint"]);
// Tests carry no type annotations, so only the source is checked.
await deno(["check", "--quiet", "main.ts", "cli", "core", "mcp", "harness", "examples", "scripts"]);
