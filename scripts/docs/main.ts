// Draws the manual's generated tables again.
import { deno } from "../deno.ts";
import { PAGES, withTables } from "./tables.ts";

for (const path of PAGES) Deno.writeTextFileSync(path, withTables(Deno.readTextFileSync(path)));
await deno(["fmt", "--quiet", ...PAGES]);
