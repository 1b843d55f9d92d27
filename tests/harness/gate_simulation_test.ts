// A model that is right 95% of the time must not fail a drop gate by chance, nor hide a case that really broke.
import assert from "node:assert/strict";
import { tablesOf } from "../../core/results/table.ts";
import { compareWithBaseline, suspectsIn } from "../../core/scores/baseline/compare.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { pairCases } from "../../core/scores/baseline/pairing.ts";
import { Random } from "../../core/stats/random.ts";
import { contains, suiteFolder } from "../support/suite.ts";
import { questionIn, sweepFolder } from "../support/sweep.ts";

const RUNS = 300;
const GATES = [{ metric: "pass_rate" }, { metric: "pass_rate", tolerance: 0 }];

const casesOf = (size) =>
  Array.from({ length: size }, (_, id) => ({ id: `${id}`, input: `${id}`, checks: contains("yes") }));

/** For each case: main's answer, the change's, and its fresh repeats. 1 is right. */
function drawAnswers(random, size, isBroken) {
  const words = new Uint32Array(2 + FRESH_REPEATS);
  const answers = Array.from({ length: size }, () => {
    random.fill(words);
    return Array.from(words, (word) => Number(word / 2 ** 32 < 0.95));
  });
  if (isBroken) answers[0] = answers[0].map((_, asking) => Number(asking === 0));
  return answers;
}

/** The score table of a real run, as a mould for simulated ones. */
async function tableFor(size) {
  const outputs = casesOf(size).map(({ id }) => ({ id, output: "yes" }));
  using dir = suiteFolder(casesOf(size), { target: "outputs.json" }, { "outputs.json": outputs });
  const [table] = tablesOf((await dir.check()).result);
  return { ...table, metrics: table.metrics.filter(({ name }) => name === "pass_rate") };
}

/** Whether each of `GATES` fails. */
function failuresOn(table, answers) {
  const scoring = (valueOf) => {
    const values = Float64Array.from(answers, valueOf);
    return { ...table, column: () => values };
  };
  const before = scoring(([main]) => main);
  const after = scoring(([, first]) => first);
  const [suspects] = suspectsIn(pairCases(before, after), GATES).values();
  const again = scoring((own, id) => suspects.has(`${id}`) ? own.slice(2).filter(Boolean).length / FRESH_REPEATS : NaN);
  return compareWithBaseline([before], [after], GATES, "main", { askedAgain: [again] }).gates.map(({ passed }) =>
    !passed
  );
}

for (const size of [20, 200]) {
  Deno.test(`of ${size} cases, no change fails at most 5% of runs, and one that broke at least 90%`, async () => {
    const table = await tableFor(size);
    const random = new Random(size);
    const ratesOf = (isBroken) => {
      const runs = Array.from({ length: RUNS }, () => failuresOn(table, drawAnswers(random, size, isBroken)));
      return GATES.map((_, gate) => runs.filter((failures) => failures[gate]).length / RUNS);
    };
    const [byChance, caught] = [ratesOf(false), ratesOf(true)];
    assert.ok(Math.max(...byChance) <= 0.05, `failed by chance: ${byChance}`);
    assert.ok(Math.min(...caught) >= 0.9, `caught: ${caught}`);
  });
}

Deno.test("a suite and a sweep ask the same suspects again as the simulation, and reach its verdicts", async () => {
  const size = 20;
  const table = await tableFor(size);
  const random = new Random(1);
  await using place = sweepFolder({ judge: null, asked: casesOf(size), profile: { dimensions: [] } });
  using dir = suiteFolder(casesOf(size), { providers: place.config.providers, target: { model: { id: "a" } } });
  const interfaces = {
    async suite(gate) {
      dir.write("main.json", (await dir.check("--live")).result);
      return (await dir.check("--live", "--baseline", "main.json", "--fail-on-drop", gate)).code === 1;
    },
    async sweep(gate) {
      await place.sweep();
      return !(await place.sweep({ baseline: place.runsFiles().at(-1), failOnDrop: [gate] })).passed;
    },
  };
  for (const isBroken of [false, true]) {
    // In both, one case is unlucky and another lucky.
    const answers = drawAnswers(random, size, isBroken).with(1, [1, 0, 1, 1, 0, 1, 1]).with(2, [0, 1]);
    const suspects = answers.filter(([main, first]) => main > first).length;
    assert.deepEqual(failuresOn(table, answers), [isBroken, isBroken]);
    for (const [name, fails] of Object.entries(interfaces)) {
      for (const gate of ["pass_rate", "pass_rate=0"]) {
        const left = structuredClone(answers);
        place.scripts.model = (request) => left[questionIn(request)].shift() ? "yes" : "no";
        assert.equal(await fails(gate), isBroken, `${name}: ${gate}`);
        assert.equal(place.requests.splice(0).length, 2 * size + suspects * FRESH_REPEATS);
      }
    }
  }
});
