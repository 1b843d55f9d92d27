// Usage: node peer.mjs CASES MODE, in the folder where agentevals is installed. Prints how many cases it passes.
import { readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

const { createTrajectoryMatchEvaluator } = await import(pathToFileURL("node_modules/agentevals/index.js").href);
const [path, mode] = process.argv.slice(2);
const evaluate = createTrajectoryMatchEvaluator({ trajectoryMatchMode: mode, toolArgsMatchMode: "superset" });

let passes = 0;
for (const line of readFileSync(path, "utf8").trim().split("\n")) {
  const { trace, expected } = JSON.parse(line);
  const referenceOutputs = expected.flatMap(({ tool, args }) => [
    { role: "assistant", content: "", tool_calls: [{ function: { name: tool, arguments: JSON.stringify(args) } }] },
    { role: "tool", content: "" },
  ]);
  if ((await evaluate({ outputs: trace, referenceOutputs })).score) passes++;
}
console.log(passes);
