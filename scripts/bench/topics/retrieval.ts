import { type Bench, measure, race, speedRow } from "../measure.ts";
import { assertSameMap, assertSameMeans, duckDb, evalsmith, trecEval } from "../retrieval/contenders.ts";
import { qrelsFile, runFile } from "../retrieval/inputs.ts";
import { MARCO } from "../retrieval/shapes.ts";

const WORK = [
  { form: "trec", work: "TREC run, 6,980 x 1,000", target: { times: 15, maxMiB: 128 } },
  { form: "shuffled.trec", work: "The same, lines shuffled", target: { times: 8, maxMiB: 256 } },
] as const;

/** The headline: a run the size of MS MARCO's development set, beside trec_eval and DuckDB. */
export const bench: Bench = async function* () {
  const qrels = await qrelsFile(MARCO);
  for (const { form, work, target } of WORK) {
    const run = await runFile(MARCO, form);
    const contender = evalsmith(qrels, run);
    // The first start after a build also fills Deno's code cache, which takes 60 MiB more.
    await measure(contender);
    const [ours, peer, sql] = await race([contender, await trecEval(qrels, run), await duckDb(qrels, run)]);
    await assertSameMap(contender, [peer]);
    if (sql) await assertSameMeans(contender, sql);
    yield speedRow(work, ours!, peer, target);
    yield speedRow(work, ours!, sql, { times: 1 });
  }
};
