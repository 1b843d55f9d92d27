import { type Bench, race, speedRow } from "../measure.ts";
import { assertSameMap, evalsmith, trecEval } from "../retrieval/contenders.ts";
import { qrelsFile, runFile } from "../retrieval/inputs.ts";
import { MAP_IN_TABLE, MARCO } from "../retrieval/shapes.ts";

const WORK = [["trec", "TREC run, 6,980 x 1,000", 15], ["shuffled.trec", "The same, lines shuffled", 2]] as const;

/** The headline: a run the size of MS MARCO's development set, beside trec_eval. */
export const bench: Bench = async function* () {
  const qrels = await qrelsFile(MARCO);
  for (const [form, work, times] of WORK) {
    const run = await runFile(MARCO, form);
    const [ours, peer] = await race([evalsmith(qrels, run), await trecEval(qrels, run)]);
    assertSameMap(ours!, [peer], MAP_IN_TABLE);
    yield speedRow(work, ours!, peer, { times, maxMiB: form === "trec" ? 128 : peer?.peakMiB });
  }
};
