import { type Bench, describe, EVALSMITH, type Measurement, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { jsonLines } from "../reports/sweep_rows.ts";

const QUERIES = 10_000;
const DEPTH = 10;
const DOCUMENTS = 5_000;
const TAGS = 100;
const FILLER = "Annual plans can be refunded within 30 days. ".repeat(22);

function input(name: string, length: number, record: (index: number) => object): Promise<string> {
  const records = (): object[] => Array.from({ length }, (_, index) => record(index));
  return cachedInput(`records-${name}.jsonl`, (path) => Deno.writeTextFile(path, jsonLines(records())));
}

function hitsOf(query: number): string[] {
  return Array.from({ length: DEPTH }, (_, rank) => `d${(query + 37 * rank) % DOCUMENTS}`);
}

async function timed(...args: string[]): Promise<Measurement> {
  const [ours] = await race([{ name: "evalsmith", command: [...EVALSMITH, ...args] }]);
  return ours!;
}

/** What is done with a record for each query, beside plain scoring. */
export const bench: Bench = async function* () {
  const labels = await input(
    "labels",
    QUERIES,
    (id) => ({ id, tags: [`t${id % TAGS}`], relevant_ids: [hitsOf(id)[0]] }),
  );
  const snippets = await input("snippets", QUERIES, (id) => ({ id, snippets: [`page ${hitsOf(id)[0]}.`] }));
  const record = (id: number): object => ({ query_id: id, retrieved: hitsOf(id) });
  const run = await input("run", QUERIES, record);
  const mainRun = await input("main-run", QUERIES, record);
  const corpus = await input("corpus", DOCUMENTS, (id) => ({ id: `d${id}`, text: `${FILLER}See page d${id}.` }));

  yield { work: "Scoring 10,000 records of 10 hits", ours: describe(await timed("retrieval", labels, run)) };

  const gates = Array.from({ length: TAGS }, (_, tag) => `--fail-on-drop=ndcg@10:t${tag}=0`);
  const gated = await timed("retrieval", labels, run, "--baseline-run", mainRun, ...gates);
  yield { work: "With a baseline, and a drop gate on each of 100 tags", ours: describe(gated) };

  const searched = await timed("retrieval", snippets, run, "--corpus", corpus, "--fail-under", "recall@1=1");
  yield { work: "Against snippets, with texts of 1 kB from a corpus", ours: describe(searched) };

  const pooled = await timed("pool", labels, run, "--corpus", corpus);
  const rows = pooled.stdout.trimEnd().split("\n").length - 1;
  if (rows !== QUERIES * DEPTH) throw new Error(`the sheet has ${rows} rows.`);
  yield { work: "Pooling them, with those texts", ours: describe(pooled) };
};
