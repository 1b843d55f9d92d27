import { join } from "node:path";
import { parseArgs } from "node:util";
import { DIST } from "./deno.ts";
import { compile } from "./release/executable.ts";
import { script } from "./release/run.ts";

await script(async () => {
  const { target } = parseArgs({ args: Deno.args, options: { target: { type: "string" } } }).values;
  console.log(await compile(target ?? Deno.build.target, join(DIST, target ?? "")));
});
