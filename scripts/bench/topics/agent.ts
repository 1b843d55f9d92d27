import { join } from "node:path";
import { longTrace, manyCases, overlappingTrace } from "../agent/inputs.ts";
import { type Bench, type Contender, describe, EVALSMITH, race, type Row, speedRow } from "../measure.ts";
import { npmPeer, pythonPeer } from "../peers.ts";

/** The peer has no subsequence mode, so `ordered` runs beside its nearest, which ignores order. */
const PEER_MODES = { strict: "strict", ordered: "superset", lax: "superset" };

type Order = keyof typeof PEER_MODES;

const ORDERS = Object.keys(PEER_MODES) as Order[];
const script = (name: string): string => join(import.meta.dirname!, "..", "agent", name);

function ours(cases: string, order: Order): Contender {
  return { name: "evalsmith", command: [...EVALSMITH, "agent", "--cases", cases, "--order", order], okCodes: [0, 1] };
}

async function* besidePeers(work: string, cases: string, order: Order, times?: number): AsyncIterable<Row> {
  const python = await pythonPeer("agentevals", ["agentevals==0.0.9"]);
  const node = await npmPeer("agentevals-js", [
    "agentevals@0.0.7",
    "@langchain/core@1.5.1",
    "@langchain/langgraph@1.7.5",
  ]);
  const args = [cases, PEER_MODES[order]];
  const env = { LANGSMITH_TRACING: "false" };
  const [own, ...others] = await race([
    ours(cases, order),
    {
      name: "agentevals (Python)",
      command: python ? [join(python, "python"), script("peer.py"), ...args] : undefined,
      env,
    },
    { name: "agentevals (Node)", command: node ? ["node", script("peer.mjs"), ...args] : undefined, cwd: node, env },
  ]);
  const passes = /(\d+) of \d+ tool-call case/.exec(own!.stdout)![1];
  for (const peer of others) {
    if (peer && peer.stdout.trim() !== passes) {
      throw new Error(`${work}: we pass ${passes}, ${peer.name} ${peer.stdout}`);
    }
    yield speedRow(work, own!, peer, { times });
  }
}

/** Twice the calls cost four times as much if growth is quadratic, and eight times if it is cubic. */
async function growth(order: Order, turnSize: number): Promise<Row> {
  const [half, whole] = await race([
    ours(await overlappingTrace(2500, turnSize), order),
    ours(await overlappingTrace(5000, turnSize), order),
  ]);
  const ratio = whole!.cpuSeconds / half!.cpuSeconds;
  return {
    work: `5,000 calls, overlapping ranges, ${turnSize} a turn, ${order}`,
    ours: describe(whole!),
    peer: `2,500 calls: ${describe(half!)}`,
    ratio: `${ratio.toFixed(1)}x the CPU time`,
    target: "under 6x",
    met: ratio < 6,
  };
}

export const bench: Bench = async function* () {
  yield* besidePeers("10 agent cases", await manyCases(10), "strict");
  for (const order of ["strict", "lax"] as const) {
    yield* besidePeers(`10,000 agent cases, ${order}`, await manyCases(10_000), order, 3);
  }
  for (const order of ORDERS) {
    yield* besidePeers(`One trace of 5,000 calls, ${order}`, await longTrace(5000, order === "lax"), order, 3);
  }
  yield await growth("lax", 1);
  for (const turnSize of [1, 50, 2000]) yield await growth("ordered", turnSize);
};
