import * as fc from "fast-check";
import { assertClose, SEEDED } from "../../support/assert.ts";
import { ALL_METRICS, referenceScores, RUN_WRITERS, score } from "./support.ts";

const query = fc.constantFrom("1", "01", "q-long-id-2", "__proto__");
const doc = fc.oneof(
  fc.constantFrom("a", "ab", "abcd", "abcde", "0001", "1", "é", "\uFF5E", "😀", "x,y", 'x"y', "x\\y", "__proto__"),
  fc.nat(12).map((number) => `https://example.com/${number}`),
);
const value = fc.oneof(fc.integer({ min: -2, max: 3 }), fc.double({ min: -50, max: 50, noNaN: true }));
const grade = fc.constantFrom(-1, 0, 0, 0.5, 1, 2, 3);

for (const [format, write] of Object.entries(RUN_WRITERS)) {
  Deno.test(`random ${format} runs with ties, repeats and shuffled lines agree with the plain definitions`, () =>
    fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(fc.record({ query, doc, grade }), {
          size: "medium",
          selector: (row) => `${row.query} ${row.doc}`,
        }),
        fc.array(fc.record({ query, doc, score: value }), { size: "medium" }),
        fc.constantFrom(undefined, 2),
        fc.boolean(),
        async (judgments, random, level, isGrouped) => {
          // One query that makes every generated input valid.
          judgments = [{ query: "anchor", doc: "a", grade: 3 }, ...judgments];
          const rows = [{ query: "anchor", doc: "a", score: 1 }, { query: "anchor", doc: "b", score: 2 }, ...random];
          if (isGrouped) rows.sort((a, b) => a.query.localeCompare(b.query));
          const qrels = judgments.map(({ query, doc, grade }) => `${query} 0 ${doc} ${grade}`).join("\n");
          const result = await score(qrels, write(rows), { metrics: ALL_METRICS, level });

          const scored = [...Map.groupBy(judgments, (row) => row.query)].filter(([, own]) =>
            own.some((row) => row.grade > 0)
          );
          assertClose(result.queries, scored.length, 0);
          for (const [id, own] of scored) {
            const grades = new Map(own.map((row) => [row.doc, row.grade]));
            const { metrics } = result.perQuery.find((entry) => entry.queryId === id);
            const expected = referenceScores(grades, rows.filter((row) => row.query === id), level);
            for (const name of ALL_METRICS) assertClose(metrics[name], expected[name], 1e-12, `${id} ${name}`);
          }
        },
      ),
      { ...SEEDED, numRuns: 150 },
    ));
}

Deno.test("TREC lines read alike with any white space between fields, and any form of number", () => {
  const gap = fc.constantFrom(" ", "\t", "  ", " \t", "\t\t");
  const spelling = fc.constantFrom(String, (n) => n.toExponential(), (n) => n.toFixed(2), (n) => `${n}E+00`);
  const line = fc.record({
    gaps: fc.array(gap, { minLength: 5, maxLength: 5 }),
    spelling,
    score: fc.integer({ min: -9, max: 9 }),
  });
  const joined = (fields, gaps) => fields.map((field, at) => (gaps[at - 1] ?? "") + field).join("");
  return fc.assert(
    fc.asyncProperty(
      fc.array(line, { minLength: 1, maxLength: 4 }),
      fc.array(gap, { minLength: 3, maxLength: 3 }),
      async (lines, gaps) => {
        const rows = lines.map(({ score }, at) => ({ doc: `d${at}`, score: score + at / 4 }));
        const run = lines.map(({ gaps, spelling }, at) =>
          joined(["q", "Q0", rows[at].doc, 0, spelling(rows[at].score), "tag"], gaps)
        );
        const result = await score(joined(["q", 0, "d0", 1], gaps), run.join("\n"), {
          metrics: ["mrr"],
          orderBy: "score",
        });
        assertClose(result.metrics.mrr, referenceScores(new Map([["d0", 1]]), rows).mrr);
      },
    ),
    SEEDED,
  );
});
