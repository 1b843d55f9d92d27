import { fileURLToPath } from "node:url";
import { type Bench, describe, EVALSMITH, measure, race } from "../measure.ts";
import { pythonPeer } from "../peers.ts";
import { snippetFiles } from "../retrieval/snippets.ts";

const QUERIES = Number(Deno.env.get("EVALSMITH_BENCH_QUERIES") ?? 100_000);
const PEER_QUERIES = Math.min(QUERIES, 2000);

/** Hits of 1 kB scored against snippets, beside a tenth of them and beside Ragas on a sample. It takes 1 GB of disk. */
export const bench: Bench = async function* () {
  const files = await snippetFiles(QUERIES);
  const contender = (paths: string[]) => ({
    name: "evalsmith",
    command: [...EVALSMITH, "retrieval", ...paths, "--metrics", "recall@10"],
  });
  const [ours, tenth] = await race([contender(files), contender(await snippetFiles(QUERIES / 10))]);
  const recall = Number(/recall@10\D+([\d.]+)/.exec(ours!.stdout)?.[1]);
  if (recall !== 0.5) throw new Error(`recall@10 is ${recall}, and the inputs hold half of their snippets.`);

  const bin = await pythonPeer("ragas", ["ragas==0.4.3", "rapidfuzz==4.0.1", "langchain-community==0.3.31"]);
  const script = fileURLToPath(new URL("../retrieval/ragas_recall.py", import.meta.url));
  const command = [`${bin}/python`, script, ...files, String(PEER_QUERIES)];
  const peer = bin ? await measure({ name: "Ragas", command, env: { RAGAS_DO_NOT_TRACK: "true" } }) : undefined;
  // Ragas is timed inside its process, after its imports. Our time is that of the whole process.
  const peerRate = peer && PEER_QUERIES / Number(peer.stdout);
  const rate = QUERIES / ours!.seconds;
  const work = `Snippets, ${QUERIES.toLocaleString("en")} x 10 hits of 1 kB`;
  yield {
    work,
    ours: `${describe(ours!)}, ${Math.round(rate)} queries/s`,
    peer: peerRate ? `Ragas on ${PEER_QUERIES}: ${Math.round(peerRate)} queries/s` : "not measured",
    ratio: peerRate ? `${(rate / peerRate).toFixed(1)}x` : undefined,
    target: "10x, 512 MiB",
    met: peerRate ? rate >= 10 * peerRate && ours!.peakMiB <= 512 : undefined,
  };
  const growth = ours!.seconds / tenth!.seconds;
  yield {
    work,
    ours: describe(ours!),
    peer: `a tenth of it: ${describe(tenth!)}`,
    ratio: `${growth.toFixed(1)}x the time`,
    target: "linear",
    met: growth <= 11,
  };

  const [typeset] = await race([contender(await snippetFiles(QUERIES / 10, { isTypeset: true }))]);
  yield {
    work: "A tenth of that, with accents and curly apostrophes",
    ours: describe(typeset!),
    peer: `in ASCII: ${describe(tenth!)}`,
    ratio: `${(typeset!.seconds / tenth!.seconds).toFixed(1)}x the time`,
  };
};
