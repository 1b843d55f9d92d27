import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../deno.ts";
import { EVALSMITH, type Row } from "../measure.ts";
import { type Call, type HttpServer, startHttp } from "./server.ts";

const CONNECTIONS = 32;
const CALLS = 50_000;
const ROUNDS = 5;
/** The stock server takes its turn after each of our rounds, with fewer calls because it is slower. */
const STOCK_CALLS_PER_ROUND = 1000;
const WARM_UP_CALLS = 1000;
/** Memory counts as flat if it grows by less than this share from the first round to the last. */
const FLAT = 0.1;

const SMALL: Call = ["evaluate_retrieval", {
  qrels: { q1: { a: 2, b: 1 }, q2: { c: 1 } },
  run: { q1: ["b", "x", "a"], q2: ["y", "c"] },
}];

/** Makes `calls` calls, checking each answer, and gives the calls per second. */
async function load(server: HttpServer, calls: number): Promise<number> {
  const started = performance.now();
  let left = calls;
  await Promise.all(Array.from({ length: CONNECTIONS }, async () => {
    while (left-- > 0) assert.equal(((await server.call(SMALL)).metrics as { mrr: number }).mrr, 0.75);
  }));
  return calls / (performance.now() - started) * 1000;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function* loadRows(): AsyncIterable<Row> {
  await using ours = await startHttp([...EVALSMITH, "mcp", "--http"], ROOT);
  await using stock = await startHttp(
    [Deno.execPath(), "run", "-A", join(import.meta.dirname!, "stock_server.ts")],
    ROOT,
  );
  const sides = [{ server: ours, calls: CALLS / ROUNDS }, { server: stock, calls: STOCK_CALLS_PER_ROUND }];
  for (const { server } of sides) await load(server, WARM_UP_CALLS);
  const before = sides.map(({ server }) => server.usage().cpuSeconds);
  const rates = sides.map((): number[] => []);
  const memory: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { server, calls }] of sides.entries()) {
      rates[at].push(await load(server, calls));
      if (server === ours) memory.push(Math.round(ours.usage().residentMiB));
    }
  }
  const [ourText, stockText] = sides.map(({ server, calls }, at) => {
    const cpuMs = (server.usage().cpuSeconds - before[at]) / (calls * ROUNDS) * 1000;
    return `${Math.round(median(rates[at]))} calls/s, ${cpuMs.toFixed(2)} ms of CPU each`;
  });
  const ratio = median(rates[0]) / median(rates[1]);
  yield {
    work: `MCP: small HTTP calls at ${CONNECTIONS} connections, no errors`,
    ours: ourText,
    peer: `stock SDK server: ${stockText}`,
    ratio: `${ratio.toFixed(1)}x`,
    target: "2x",
    met: ratio >= 2,
  };
  yield {
    work: `MCP: memory of server and workers after each fifth of ${CALLS.toLocaleString("en")} calls`,
    ours: `${memory.join(", ")} MiB`,
    target: `under ${FLAT * 100}% growth`,
    met: memory.at(-1)! < memory[0] * (1 + FLAT),
  };
}

/** How long the slowest health check and small call take while `heavy` runs. */
export async function stallRow(heavy: Call, root: string): Promise<Row> {
  await using server = await startHttp([...EVALSMITH, "mcp", "--http"], root);
  const probes = [() => fetch(new URL("/healthz", server.url)).then((reply) => reply.json()), () => server.call(SMALL)];
  await server.call(SMALL);
  let isRunning = true;
  const running = server.call(heavy).finally(() => isRunning = false);
  const [health, small] = await Promise.all(probes.map(async (probe) => {
    const taken: number[] = [];
    while (isRunning) {
      const started = performance.now();
      await probe();
      taken.push(performance.now() - started);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return `${median(taken).toFixed(1)} ms (slowest ${Math.round(Math.max(...taken))} ms)`;
  }));
  await running;
  return { work: "MCP: median wait during a heavy call", ours: `/healthz ${health}; small call ${small}` };
}
