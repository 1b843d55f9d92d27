import { fileURLToPath } from "node:url";
import { type Contender, EVALSMITH, measure, type Measurement } from "../measure.ts";
import { condaPeer, pythonPeer } from "../peers.ts";

const PYTHON_PEERS = ["pytrec-eval-terrier==0.5.11", "ir-measures==0.4.3", "ranx==0.3.21"];

export type PythonPeer = "pytrec_eval" | "ir_measures" | "ranx" | "ranx_compare";

export function evalsmith(qrels: string, run: string): Contender {
  const metrics = "map,mrr,ndcg@10,recall@1000";
  return { name: "evalsmith", command: [...EVALSMITH, "retrieval", qrels, run, "--metrics", metrics] };
}

export async function trecEval(qrels: string, run: string): Promise<Contender> {
  const program = await condaPeer("trec_eval", "trec_eval=9.0.8");
  const metrics = ["map", "recip_rank", "ndcg_cut.10", "recall.1000"].flatMap((metric) => ["-m", metric]);
  return { name: "trec_eval", command: program ? [program, "-c", ...metrics, qrels, run] : undefined };
}

export async function python(peer: PythonPeer, qrels: string, ...runs: string[]): Promise<Contender> {
  const bin = await pythonPeer("ir-python", PYTHON_PEERS);
  const script = fileURLToPath(new URL("peers.py", import.meta.url));
  return { name: peer, command: bin ? [`${bin}/python`, script, peer, qrels, ...runs] : undefined };
}

export async function duckDb(qrels: string, run: string): Promise<Contender> {
  const bin = await pythonPeer("duckdb", ["duckdb==2.0.1"]);
  const script = fileURLToPath(new URL("with_duckdb.py", import.meta.url));
  return { name: "DuckDB", command: bin ? [`${bin}/python`, script, qrels, run] : undefined };
}

/** The SQL is ours, so every mean that it gives is checked, to all its digits but the rounding of a sum. */
export async function assertSameMeans(ours: Contender, sql: Measurement): Promise<void> {
  const { stdout } = await measure({ ...ours, command: [...ours.command!, "--format", "json"] });
  for (const [metric, value] of Object.entries<number>(JSON.parse(stdout).retrieval.metrics)) {
    const theirs = Number(new RegExp(`^${metric} all (\\S+)`, "m").exec(sql.stdout)?.[1]);
    if (!(Math.abs(value - theirs) < 1e-12)) {
      throw new Error(`${metric} is ${value} here and ${theirs} in ${sql.name}.`);
    }
  }
}

/** A race only counts if everyone got the same answer. Ours is asked again, for all its digits. */
export async function assertSameMap(ours: Contender, peers: readonly (Measurement | undefined)[]): Promise<void> {
  const { stdout } = await measure({ ...ours, command: [...ours.command!, "--format", "json"] });
  const { retrieval, comparison } = JSON.parse(stdout);
  const value = (retrieval ?? comparison.configs[0]).metrics.map;
  for (const peer of peers.filter((peer) => peer !== undefined)) {
    const theirs = Number(/^map\s+all\s+(\S+)/m.exec(peer.stdout)?.[1]);
    if (!(Math.abs(value - theirs) < 2e-4)) throw new Error(`MAP is ${value} here and ${theirs} in ${peer.name}.`);
  }
}
