// Usage: deno task bench [topic...]. Prints a Markdown table; the topics are the files in topics/.
import { cpus } from "node:os";
import type { Bench } from "./measure.ts";

Deno.env.set("DENO_NO_UPDATE_CHECK", "1");

const folder = new URL("topics/", import.meta.url);
const known = [...Deno.readDirSync(folder)].map(({ name }) => name.replace(/\.ts$/, "")).sort();
const unknown = Deno.args.find((topic) => !known.includes(topic));
if (unknown) throw new Error(`unknown topic "${unknown}". Valid choices: ${known.join(", ")}.`);

console.log(`Deno ${Deno.version.deno}, ${navigator.hardwareConcurrency} cores, ${cpus()[0].model}\n`);
console.log("| Work | evalsmith | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|");
for (const topic of Deno.args.length > 0 ? Deno.args : known) {
  const { bench }: { bench: Bench } = await import(new URL(`${topic}.ts`, folder).href);
  for await (const { work, ours, peer = "", ratio = "", target = "", met } of bench()) {
    console.log(`| ${[work, ours, peer, ratio, target, met === undefined ? "" : met ? "yes" : "NO"].join(" | ")} |`);
  }
}
