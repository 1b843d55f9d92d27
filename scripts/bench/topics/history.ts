import { join } from "node:path";
import { type Bench, describe, EVALSMITH, measure, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { qrelsFile, runFile } from "../retrieval/inputs.ts";

const SHAPE = { name: "history", queries: 1000, depth: 10, judged: 3 };
const RESULTS = 200;
const DIFFERENT_RUNS = 5;

export const bench: Bench = async function* () {
  const folder = await cachedInput("history", async (path) => {
    await Deno.mkdir(path, { recursive: true });
    const qrels = await qrelsFile(SHAPE);
    for (let seed = 0; seed < DIFFERENT_RUNS; seed++) {
      const first = join(path, `${seed}.json`);
      const args = ["retrieval", qrels, await runFile(SHAPE, "trec", seed), "--commit", `c${seed}`, "--report", first];
      await measure({ name: "evalsmith", command: [...EVALSMITH, ...args] });
      const text = await Deno.readTextFile(first);
      for (let at = seed + DIFFERENT_RUNS; at < RESULTS; at += DIFFERENT_RUNS) {
        await Deno.writeTextFile(join(path, `${at}.json`), text.replace(`"commit": "c${seed}"`, `"commit": "c${at}"`));
      }
    }
  });
  const [ours] = await race([{ name: "evalsmith", command: [...EVALSMITH, "report", folder] }]);
  yield {
    work: "The history of 200 results of 1,000 queries",
    ours: describe(ours!),
    target: "3 s, 300 MiB",
    met: ours!.seconds < 3 && ours!.peakMiB < 300,
  };
};
