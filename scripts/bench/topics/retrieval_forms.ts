import { type Bench, measure, race, speedRow } from "../measure.ts";
import { assertSameMap, evalsmith, python, type PythonPeer } from "../retrieval/contenders.ts";
import { qrelsFile, runFile, type RunForm } from "../retrieval/inputs.ts";
import { MARCO, VARIED } from "../retrieval/shapes.ts";

const WORK: [work: string, form: RunForm, peers: PythonPeer[]][] = [
  ["TREC run", "trec", ["pytrec_eval", "ir_measures", "ranx"]],
  ["Scored JSON", "json", ["pytrec_eval", "ranx"]],
  ["CSV", "csv", ["pytrec_eval"]],
  ["JSONL", "jsonl", ["pytrec_eval"]],
  ["Gzipped TREC", "trec.gz", ["pytrec_eval", "ir_measures"]],
  ["Shuffled TREC", "shuffled.trec", ["pytrec_eval", "ir_measures"]],
];

/** The headline run in each form, beside the fastest Python peer that reads it. */
export const bench: Bench = async function* () {
  // ranx compiles its kernels on first use and caches them on disk.
  const small = Object.values(VARIED)[0];
  const warmUp = await python("ranx", await qrelsFile(small), await runFile(small, "trec"));
  if (warmUp.command) await measure(warmUp);

  const qrels = await qrelsFile(MARCO);
  for (const [work, form, names] of WORK) {
    const run = await runFile(MARCO, form);
    const contenders = [evalsmith(qrels, run)];
    for (const name of names) contenders.push(await python(name, qrels, run));
    const [ours, ...peers] = await race(contenders);
    await assertSameMap(contenders[0], peers);
    const fastest = peers.filter((peer) => peer !== undefined).sort((a, b) => a.seconds - b.seconds)[0];
    yield speedRow(
      `${work}, 6,980 x 1,000`,
      ours!,
      fastest,
      form === "trec" ? { times: 5, maxMiB: 128 } : { times: form === "trec.gz" ? 10 : 3 },
    );
  }
};
