import { type Bench, EVALSMITH, measure, race, speedRow } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { assertSameMap, python } from "../retrieval/contenders.ts";
import { qrelsFile, runFile } from "../retrieval/inputs.ts";

const SHAPE = { name: "compare", queries: 7000, depth: 100, judged: 6 };

export const bench: Bench = async function* () {
  const qrels = await qrelsFile(SHAPE);
  const runs: string[] = [];
  for (let seed = 0; seed < 5; seed++) runs.push(await runFile(SHAPE, "trec", seed));
  const configs = runs.map((run, index) => ({ name: `run${index}`, run }));
  const compare = { qrels, metric: "map", metrics: ["map"], configs, bootstrap: { samples: 10_000 } };
  const suite = await cachedInput("compare.json", (path) => Deno.writeTextFile(path, JSON.stringify({ compare })));
  const ranx = await python("ranx_compare", qrels, ...runs);
  // ranx compiles its kernels on first use and caches them on disk.
  if (ranx.command) await measure(ranx);
  const contender = { name: "evalsmith", command: [...EVALSMITH, "run", suite] };
  const [ours, peer] = await race([contender, ranx]);
  await assertSameMap(contender, [peer]);
  yield speedRow("Comparing 5 runs of 7,000 x 100, 10,000 resamples", ours!, peer, { times: 5 });
};
