import { type Bench, race, speedRow } from "../measure.ts";
import { assertSameMap, evalsmith, trecEval } from "../retrieval/contenders.ts";
import { qrelsFile, runFile, type RunForm, type Shape } from "../retrieval/inputs.ts";
import { FULL_SIZE, MARCO, VARIED } from "../retrieval/shapes.ts";

/** How many times faster than trec_eval, by the shape's name. */
const TARGETS: Record<string, number> = { urls: 10, uuids: 10, exponents: 10, dense: 5 };

export const bench: Bench = async function* () {
  const work: [string, Shape, RunForm][] = [
    ...Object.entries({ ...VARIED, ...FULL_SIZE }).map((
      [name, shape],
    ): [string, Shape, RunForm] => [name, shape, "trec"]),
    ["Tabs and CRLF, 6,980 x 1,000", MARCO, "tabs.trec"],
  ];
  for (const [name, shape, form] of work) {
    const qrels = await qrelsFile(shape);
    const run = await runFile(shape, form);
    const [ours, peer] = await race([evalsmith(qrels, run), await trecEval(qrels, run)]);
    await assertSameMap(evalsmith(qrels, run), [peer]);
    yield speedRow(name, ours!, peer, { times: TARGETS[shape.name.replace("-full", "")] });
  }
};
