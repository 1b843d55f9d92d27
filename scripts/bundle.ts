import { join } from "node:path";
import { buildPage } from "./build_page.ts";
import { deno, ROOT } from "./deno.ts";

await buildPage();

const dist = join(ROOT, "dist");
await Deno.mkdir(dist, { recursive: true });
// Chunk names hold a hash of their content, so old ones would pile up.
for (const path of chunks()) await Deno.remove(path);
await deno(["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", "dist", "main.ts"]);

// For libraries in CommonJS, the bundler has every chunk import node:module, which doubles the time of --version.
const EAGER_REQUIRE = 'import{createRequire as __deno_internal_createRequire} from "node:module";';
const LAZY_REQUIRE = "var __deno_internal_createRequire=(url)=>(id)=>" +
  'process.getBuiltinModule("node:module").createRequire(url)(id);';
for (const path of chunks()) {
  const code = await Deno.readTextFile(path);
  if (code.includes(EAGER_REQUIRE)) await Deno.writeTextFile(path, code.replace(EAGER_REQUIRE, LAZY_REQUIRE));
}

function chunks(): string[] {
  return [...Deno.readDirSync(dist)].filter(({ name }) => name.endsWith(".js")).map(({ name }) => join(dist, name));
}
