import { type Bench, describe, race } from "../measure.ts";
import { evalsmith } from "../retrieval/contenders.ts";
import { qrelsFile, runFile } from "../retrieval/inputs.ts";
import { MARCO } from "../retrieval/shapes.ts";

const TENFOLD = { ...MARCO, name: "tenfold", queries: 10 * MARCO.queries };

/** Ten times the headline run, beside that run. The inputs take 4 GB of disk. */
export const bench: Bench = async function* () {
  for (const form of ["trec", "json"] as const) {
    const [large, base] = await race([
      evalsmith(await qrelsFile(TENFOLD), await runFile(TENFOLD, form)),
      evalsmith(await qrelsFile(MARCO), await runFile(MARCO, form)),
    ]);
    const growth = large!.seconds / base!.seconds;
    yield {
      work: `69,800 x 1,000 as ${form.toUpperCase()}`,
      ours: describe(large!),
      peer: `a tenth of it: ${describe(base!)}`,
      ratio: `${growth.toFixed(1)}x the time`,
      target: "linear, 512 MiB",
      met: growth <= 11 && large!.peakMiB <= 512,
    };
  }
};
