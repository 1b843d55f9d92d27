import { dump } from "js-yaml";
import { type Bench, type Contender, describe, EVALSMITH, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { inputsFor, WRONG_EVERY } from "../prompts/inputs.ts";

const TARGET = { times: 3, maxMiB: 512 };
/** About 7 MB each. */
const STYLES = [
  { style: "block", flowLevel: -1, cases: 14_000 },
  { style: "flow", flowLevel: 0, cases: 21_000 },
];

export const bench: Bench = async function* () {
  for (const { style, flowLevel, cases } of STYLES) {
    const { golden, baseline, candidate } = await inputsFor({ cases }, "json");
    const scoring = (name: string, path: string): Contender => ({
      name,
      command: [...EVALSMITH, "prompts", path, baseline, candidate],
      okCodes: [1],
    });
    const yaml = await cachedInput(`golden-${cases}-${style}.yaml`, async (path) => {
      const value = JSON.parse(await Deno.readTextFile(golden));
      await Deno.writeTextFile(path, dump(value, { flowLevel }));
    });
    const [ours, json] = await race([scoring("YAML", yaml), scoring("JSON", golden)]);
    if (!ours!.stdout.includes(`${cases / WRONG_EVERY} prompt regression`)) {
      throw new Error(`miscounted: ${ours!.stdout}`);
    }
    const ratio = ours!.seconds / json!.seconds;
    yield {
      work: `A golden set of ${(Deno.statSync(yaml).size / 1e6).toFixed(1)} MB as ${style} YAML`,
      ours: describe(ours!),
      peer: `the same as JSON: ${describe(json!)}`,
      ratio: `${ratio.toFixed(1)}x the time`,
      target: `at most ${TARGET.times}x, ${TARGET.maxMiB} MiB`,
      met: ratio <= TARGET.times && ours!.peakMiB <= TARGET.maxMiB,
    };
  }
};
