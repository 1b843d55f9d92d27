import { join } from "node:path";
import { pathToFileURL } from "node:url";
import config from "../deno.json" with { type: "json" };
import { buildPage } from "./build_page.ts";
import { bundleFiles, deno, DIST, ROOT } from "./deno.ts";

/**
 * These import Zod as one object, which keeps all of it, with every locale, in the file that each command loads at its
 * start. So they are bundled first, with a copy of their own.
 */
const MODEL_LIBRARIES = ["@ai-sdk/anthropic", "@ai-sdk/amazon-bedrock"];

const parts = join(DIST, "parts");
const [entry, libraries, importMap] = ["entry.js", "libraries.js", "imports.json"].map((name) => join(parts, name));
await Deno.mkdir(parts, { recursive: true });
await Deno.writeTextFile(entry, MODEL_LIBRARIES.map((name) => `export * from "${name}";\n`).join(""));
await Promise.all([buildPage(), deno(["bundle", "--quiet", "--output", libraries, entry])]);
const replaced = Object.fromEntries(MODEL_LIBRARIES.map((name) => [name, pathToFileURL(libraries)]));
const scopes = { [`${pathToFileURL(join(ROOT, "harness"))}/`]: replaced };
await Deno.writeTextFile(importMap, JSON.stringify({ imports: config.imports, scopes }));

// Chunk names hold a hash of their content, so old ones would pile up.
for (const name of bundleFiles()) await Deno.remove(join(DIST, name));
await deno([
  "bundle",
  "--quiet",
  "--minify",
  "--code-splitting",
  "--import-map",
  importMap,
  "--outdir",
  DIST,
  "main.ts",
]);
await Deno.remove(parts, { recursive: true });
