import { join } from "node:path";
import { ROOT } from "../../deno.ts";
import { type Bench, describe, EVALSMITH, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";

const ROUNDS = 31;
const WORK = [
  ["--version", ["--version"], 1.5],
  ["The example suite", ["run", join(ROOT, "examples", "evalsmith.yaml")], 10],
] as const;

export const bench: Bench = async function* () {
  const script = await cachedInput("empty.js", (path) => Deno.writeTextFile(path, ""));
  const empty = { name: "empty Deno script", command: [Deno.execPath(), "run", "--allow-all", "--no-config", script] };
  for (const [name, args, limit] of WORK) {
    const [ours, floor] = await race([{ name, command: [...EVALSMITH, ...args] }, empty], ROUNDS);
    const ratio = ours!.seconds / floor!.seconds;
    yield {
      work: name,
      ours: describe(ours!),
      peer: `${empty.name}: ${describe(floor!)}`,
      ratio: `${ratio.toFixed(1)}x the time`,
      target: `at most ${limit}x`,
      met: ratio <= limit,
    };
  }
};
