// scripts/trec_eval_fixtures.ts wrote the files in trec_eval/. Each .tsv is the output of trec_eval 9.0.8 with -c -q.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { score } from "../core/ranking/support.ts";
import { assertClose, SEEDED } from "../support/assert.ts";
import { evalsmithJson, ROOT } from "../support/cli.ts";

const FOLDER = join(ROOT, "tests", "e2e", "trec_eval");
/** trec_eval prints four decimals. */
const ROUNDING = 0.5e-4 + 1e-9;
const NAMES = {
  recip_rank: "mrr",
  Rprec: "r_precision",
  P: "precision",
  ndcg_cut: "ndcg",
  map_cut: "map",
  success: "hit_rate",
};

function metricOf(measure) {
  const [, name, cutoff] = /^(.*?)(?:_(\d+))?$/.exec(measure);
  return (NAMES[name] ?? name) + (cutoff ? `@${cutoff}` : "");
}

const fixture = (name) => Deno.readTextFileSync(join(FOLDER, name)).trim().split("\n").map((line) => line.split(/\s/));
const metricsIn = (figures) => [...new Set(figures.map(([measure]) => metricOf(measure)))];

function assertFigures(retrieval, figures) {
  assert.equal(metricsIn(figures).length, 19);
  for (const [measure, query, value] of figures) {
    const ours = query === "all" ? retrieval : retrieval.perQuery.find(({ queryId }) => queryId === query);
    assertClose(ours.metrics[metricOf(measure)], Number(value), ROUNDING, `${measure} of ${query}`);
  }
}

const SETTINGS = {
  level_1: { flags: [] },
  level_2: { flags: ["--level", "2"], options: { level: 2 } },
  judged_only: { flags: ["--judged-only"], options: { judgedOnly: true } },
};

const space = fc.string({ unit: fc.constantFrom(..."   \t\t\t\v\f"), minLength: 1, maxLength: 2 });

/** Each spells the same number. The run's scores are quarters, so none of these rounds. */
const numberForm = fc.constantFrom(
  String,
  (number) => number.toFixed(20),
  (number) => number.toExponential(),
  (number) => number.toExponential(16).replace(/e(.)/, "E$10"),
  (number) => `${number * 100}e-2`,
  (number) => `${number * 100}.e-002`,
  (number) => number < 0 ? String(number) : `+${number}`,
  (number) => number.toFixed(2).replace(/^(-?)0\./, "$1."),
  (number) => String(number).replace(/\d/, "00$&"),
);

const lineStyle = fc.record({
  gaps: fc.oneof(fc.array(space, { minLength: 5, maxLength: 5 }), space.map((gap) => Array(5).fill(gap))),
  start: fc.constantFrom("", "", " ", "\t"),
  end: fc.constantFrom("\n", "\n", "\r\n", " \n", "\t\n"),
  rankForm: numberForm,
  scoreForm: numberForm,
});

function lineOf([query, q0, doc, rank, score, tag], { gaps, start, end, rankForm, scoreForm }) {
  const fields = [query, q0, doc, rankForm(Number(rank)), scoreForm(Number(score))];
  return start + fields.map((field, at) => field + gaps[at]).join("") + tag + end;
}

for (const [name, { flags, options }] of Object.entries(SETTINGS)) {
  const figures = fixture(`${name}.tsv`);
  const metrics = metricsIn(figures);

  Deno.test(`every query and mean equals trec_eval's: ${name}`, async () => {
    const args = ["retrieval", "qrels.txt", "run.txt", "--metrics", metrics.join(), "--empty-queries", "zero"];
    const { result } = await evalsmithJson([...args, ...flags], { cwd: FOLDER });
    assertFigures(result.retrieval, figures);
  });

  Deno.test(`so they do with any white space and number forms in the run: ${name}`, () => {
    const qrels = Deno.readTextFileSync(join(FOLDER, "qrels.txt"));
    const hits = fixture("run.txt");
    return fc.assert(
      fc.asyncProperty(fc.array(lineStyle, { minLength: 1, maxLength: 3 }), fc.boolean(), async (styles, isGrouped) => {
        // With a query's lines together, the template reads most of them.
        const ordered = isGrouped ? hits.toSorted(([a], [b]) => a.localeCompare(b)) : hits;
        const run = ordered.map((hit, at) => lineOf(hit, styles[(at >> 2) % styles.length])).join("");
        assertFigures(await score(qrels, run, { metrics, emptyQueries: "zero", ...options }), figures);
      }),
      { ...SEEDED, numRuns: 100 },
    );
  });
}
