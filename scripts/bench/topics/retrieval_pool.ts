import { type Bench, describe, EVALSMITH, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { jsonLines } from "../reports/sweep_rows.ts";

const QUERIES = 10_000;
const DEPTH = 10;
const DOCUMENTS = 5_000;

function input(name: string, length: number, record: (index: number) => object): Promise<string> {
  const records = (): object[] => Array.from({ length }, (_, index) => record(index));
  return cachedInput(`pool-${name}.jsonl`, (path) => Deno.writeTextFile(path, jsonLines(records())));
}

/** The sheet repeats a text for each pair, so it is far larger than its inputs. */
export const bench: Bench = async function* () {
  const hitsOf = (query: number): string[] =>
    Array.from({ length: DEPTH }, (_, rank) => `d${(query + 37 * rank) % DOCUMENTS}`);
  const text = "Annual plans can be refunded within 30 days. ".repeat(23);
  const labels = await input("labels", QUERIES, (id) => ({ id, relevant_ids: [hitsOf(id)[0]] }));
  const run = await input("run", QUERIES, (id) => ({ query_id: id, retrieved: hitsOf(id) }));
  const corpus = await input("corpus", DOCUMENTS, (id) => ({ id: `d${id}`, text }));
  const command = [...EVALSMITH, "pool", labels, run, "--corpus", corpus];
  const [ours] = await race([{ name: "evalsmith", command }]);
  const rows = ours!.stdout.trimEnd().split("\n").length - 1;
  if (rows !== QUERIES * DEPTH) throw new Error(`the sheet has ${rows} rows.`);
  yield { work: "Pooling 10,000 queries x 10 hits of 1 kB", ours: describe(ours!) };
};
