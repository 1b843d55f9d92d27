import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InputError } from "../../../core/base/error.ts";
import { Template } from "../../../core/ranking/scan/template.ts";
import { SEEDED } from "../../support/assert.ts";
import { score } from "./support.ts";

const FORMATS = [
  { qrels: (q, d, v) => `${q} 0 ${d} ${v}\n`, run: (q, d, v, tag) => `${q} Q0 ${d} 0 ${v} ${tag}\n` },
  { qrels: (q, d, v) => ` ${q}\t0\t${d}\t${v}\r\n`, run: (q, d, v, tag) => ` ${q}\tQ0\t${d}\t0\t${v}\t${tag}\r\n` },
  {
    qrelsHeader: "query_id,doc_id,relevance\n",
    runHeader: "system,query_id,doc_id,score\n",
    qrels: (q, d, v) => `${q},${d},${v}\n`,
    run: (q, d, v, tag) => `${tag},"${q}",${d},${v}\n`,
  },
  {
    qrels: (q, d, v) => `{"query_id": "${q}",\n "doc_id": "${d}", "relevance": ${v}}\n`,
    run: (q, d, v) => `{"query_id": "${q}", "doc_id": "${d}", "score": ${v}}\n`,
  },
];

const rarely = (usual, ...odd) => fc.oneof({ weight: 60, arbitrary: usual }, fc.constantFrom(...odd));
const rows = fc.array(
  fc.tuple(
    rarely(fc.constantFrom("1", "q2", "q-long-id-3", "é"), "", "#4", "a b", 'a"b', "a,b", "\\u0031"),
    rarely(fc.nat(60).map((number) => `d${number}`), "", "a b", "\\n"),
    rarely(fc.nat(3), "", "yes", "0.5", "1e0", "-1", "x"),
    rarely(fc.constant("tag"), "other", ""),
  ),
  { minLength: 8, maxLength: 30 },
);

async function outcomeOf(qrels, run) {
  try {
    return await score(qrels, run, { metrics: ["map", "ndcg@10"] });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message;
  }
}

Deno.test("the template changes no result and no message, for qrels and for interleaved runs", async () => {
  const { readAlike } = Template.prototype;
  const kinds = new Set();
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FORMATS), rows, rows, async (format, judgments, hits) => {
      const qrels = (format.qrelsHeader ?? "") + judgments.map((row) => format.qrels(...row)).join("");
      const run = (format.runHeader ?? "") + hits.map((row) => format.run(...row)).join("");
      const fast = await outcomeOf(qrels, run);
      kinds.add(typeof fast);
      Template.prototype.readAlike = () => {};
      const plain = await outcomeOf(qrels, run).finally(() => Template.prototype.readAlike = readAlike);
      assert.deepEqual(fast, plain);
    }),
    { ...SEEDED, numRuns: 400 },
  );
  assert.equal(kinds.size, 2);
});
