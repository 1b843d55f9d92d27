// Usage: deno run -A scripts/trec_eval_fixtures.ts. Writes tests/e2e/trec_eval again: seeded qrels and a run, and what
// the real trec_eval prints for them.
import { join } from "node:path";
import { Random } from "../core/stats/random.ts";
import { condaPeer } from "./bench/peers.ts";
import { ROOT } from "./deno.ts";
import { run } from "./release/run.ts";

const FOLDER = join(ROOT, "tests", "e2e", "trec_eval");
const QUERIES = 12;
const DOCUMENTS = 40;
const GRADES = [-1, 0, 0, 0, 1, 1, 2, 3];
const CUTOFFS = "1,5,30";
const MEASURES = ["map", "recip_rank", "Rprec", "bpref"]
  .concat(["P", "recall", "ndcg_cut", "map_cut", "success"].map((name) => `${name}.${CUTOFFS}`));
const SETTINGS = { "level_1": [], "level_2": ["-l", "2"], "judged_only": ["-J"] };

const words = new Random(1);
const word = new Uint32Array(1);
function random(): number {
  words.fill(word);
  return word[0] / 2 ** 32;
}
const below = (limit: number): number => Math.floor(random() * limit);

const qrels: string[] = [];
const hits: { line: string; order: number }[] = [];
for (let query = 1; query <= QUERIES; query++) {
  for (let document = 1; document <= DOCUMENTS; document++) {
    // Query 1 has no relevant document, 2 is not in the run, 3 is not in the qrels, and 4 has few hits.
    const grade = query === 1 ? 0 : GRADES[below(GRADES.length)];
    if (query !== 3 && random() < 0.4) qrels.push(`q${query} 0 d${document} ${grade}\n`);
    if (query === 2 || random() > (query === 4 ? 0.1 : 0.6)) continue;
    // Few distinct scores make ties, and the rank column says nothing.
    hits.push({ line: `q${query} Q0 d${document} 0 ${(below(12) - 3) / 4} made-up\n`, order: random() });
  }
}
hits.sort((a, b) => a.order - b.order);
await Deno.writeTextFile(join(FOLDER, "qrels.txt"), qrels.join(""));
await Deno.writeTextFile(join(FOLDER, "run.txt"), hits.map(({ line }) => line).join(""));

const trecEval = await condaPeer("trec_eval", "trec_eval=9.0.8");
if (!trecEval) throw new Error("trec_eval could not be installed. This needs micromamba.");
for (const [name, flags] of Object.entries(SETTINGS)) {
  const args = ["-c", "-q", ...flags, ...MEASURES.flatMap((measure) => ["-m", measure]), "qrels.txt", "run.txt"];
  const printed = await run(trecEval, args, FOLDER);
  await Deno.writeTextFile(join(FOLDER, `${name}.tsv`), printed.replaceAll(" ", ""));
}
