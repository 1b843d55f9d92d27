import { join } from "node:path";
import { buildPage } from "./build_page.ts";
import { bundleFiles, deno, DIST } from "./deno.ts";

/** Edits to the bundler's output that spare each start the cost of code it will not run. */
const EDITS: readonly [RegExp, string][] = [
  // For libraries in CommonJS, every chunk is made to import node:module, which takes as long as Deno to start.
  [
    /import\{createRequire as (__deno_internal_createRequire)\} from "node:module";/g,
    'var $1=(url)=>(id)=>process.getBuiltinModule(id)??process.getBuiltinModule("node:module").createRequire(url)(id);',
  ],
  // commander imports these for a feature that we do not use.
  [
    /import ([\w$]+) from("node:(?:fs|child_process)");/g,
    "var $1=new Proxy({},{get:(_,key)=>process.getBuiltinModule($2)[key]});",
  ],
  // Deno reads and parses every file that a literal import() could reach. So `deno compile` needs --include for them.
  [/\bimport\(("\.\/[\w.-]+\.js")\)/g, "import(String($1))"],
];

await buildPage();
await Deno.mkdir(DIST, { recursive: true });
// Chunk names hold a hash of their content, so old ones would pile up.
for (const name of bundleFiles()) await Deno.remove(join(DIST, name));
await deno(["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", "dist", "main.ts"]);
for (const name of bundleFiles()) {
  const code = await Deno.readTextFile(join(DIST, name));
  await Deno.writeTextFile(join(DIST, name), EDITS.reduce((text, [from, to]) => text.replace(from, to), code));
}
