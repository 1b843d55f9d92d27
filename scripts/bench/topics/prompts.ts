import { type Bench, type Contender, describe, EVALSMITH, type Measurement, race, speedRow } from "../measure.ts";
import {
  boundaryInputs,
  type Inputs,
  inputsFor,
  promptfooConfig,
  type Workload,
  WRONG_EVERY,
} from "../prompts/inputs.ts";
import { promptfoo } from "../prompts/promptfoo.ts";

const AGAINST_PEER: readonly [work: string, workload: Workload, target?: { times: number; maxMiB?: number }][] = [
  ["6 golden cases", { cases: 6 }],
  ["10,000 golden cases", { cases: 10_000 }, { times: 50, maxMiB: 200 }],
  ["2,000 golden cases, each with its own schema and regex", { cases: 2_000, distinct: "constants" }],
  ["2,000 golden cases whose schemas differ in shape", { cases: 2_000, distinct: "fields" }, { times: 12 }],
];

export const bench: Bench = async function* () {
  for (const [work, workload, target] of AGAINST_PEER) {
    const rival = await promptfoo(await promptfooConfig(workload), 1 - wrongIn(workload) / workload.cases);
    const [ours, peer] = await race([evalsmith(await inputsFor(workload, "json")), rival]);
    requireCount(ours!, workload);
    yield speedRow(work, ours!, peer, target);
  }

  const [sheet] = await race([evalsmith(await inputsFor({ cases: 10_000 }, "csv"))]);
  requireCount(sheet!, { cases: 10_000 });
  yield { work: "10,000 golden cases, all three files as CSV", ours: describe(sheet!) };

  const [bounded] = await race([{ ...evalsmith(await boundaryInputs(2_000)), okCodes: [0] }]);
  yield { work: "2,000 golden cases in Russian, each with its own regex with \\b", ours: describe(bounded!) };

  const large = await inputsFor({ cases: 100_000 }, "json");
  const [scoring] = await race([evalsmith(large)]);
  yield { work: "100,000 golden cases", ours: describe(scoring!) };
};

function evalsmith({ golden, baseline, candidate }: Inputs): Contender {
  return { name: "evalsmith", command: [...EVALSMITH, "prompts", golden, baseline, candidate], okCodes: [1] };
}

/** A time counts only if the right answer came with it. */
function requireCount({ stdout }: Measurement, workload: Workload): void {
  if (!stdout.includes(`: ${wrongIn(workload)} prompt regression`)) throw new Error(`evalsmith miscounted: ${stdout}`);
}

function wrongIn({ cases }: Workload): number {
  return Math.ceil(cases / WRONG_EVERY);
}
