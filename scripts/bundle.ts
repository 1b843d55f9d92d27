import { join } from "node:path";
import { buildPage } from "./build_page.ts";
import { bundleFiles, deno, DIST } from "./deno.ts";

await buildPage();
await Deno.mkdir(DIST, { recursive: true });
// Chunk names hold a hash of their content, so old ones would pile up.
for (const name of bundleFiles()) await Deno.remove(join(DIST, name));
await deno(["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", "dist", "main.ts"]);
