import { join } from "node:path";
import { buildPage } from "./build_page.ts";
import { deno, ROOT } from "./deno.ts";

await buildPage();

const dist = join(ROOT, "dist");
await Deno.mkdir(dist, { recursive: true });
// Chunk names hold a hash of their content, so old ones would pile up.
for await (const { name, isFile } of Deno.readDir(dist)) {
  if (isFile && name.endsWith(".js")) await Deno.remove(join(dist, name));
}
await deno(["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", "dist", "main.ts"]);
