import { deno } from "./deno.ts";

await deno(["test", "--allow-all", "--no-check", "--parallel", ...Deno.args]);
