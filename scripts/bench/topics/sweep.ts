import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type Bench,
  type Contender,
  describe,
  EVALSMITH,
  measure,
  type Measurement,
  race,
  type Row,
} from "../measure.ts";
import { pythonPeer } from "../peers.ts";
import { type Endpoint, startEndpoint } from "../sweep/endpoint.ts";

const CONCURRENCY = 32;
const USUAL = { delayMs: 50, answerLength: 200 };
const INSPECT = ["inspect-ai==0.3.299", "openai==3.77.0", "mcp==2.4.1"];

const beside = (name: string): string => fileURLToPath(new URL(`../sweep/${name}`, import.meta.url));

export const bench: Bench = async function* () {
  const folder = await Deno.makeTempDir();
  try {
    yield await againstBareLoop(folder);
    yield await isolated(folder);
    yield await withLongTranscripts(folder);
    yield await againstInspect(folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
};

/** `mcp` adds to that section. */
function sweep(
  folder: string,
  { url }: Endpoint,
  questions: number,
  { concurrency = CONCURRENCY, mcp = {}, file = "config.json" } = {},
): Contender {
  const checks = [{ type: "contains", value: "refunds" }];
  const asked = Array.from({ length: questions }, (_, id) => ({ id, question: `Question ${id}?`, checks }));
  const config = {
    providers: { bench: { base_url: `${url}/v1` } },
    mcp: {
      transport: "stdio",
      stdio: { command: "evalsmith", args: ["example-server"] },
      http: { url: `${url}/mcp` },
      ...mcp,
    },
    models: [{ id: "model" }],
    run: { concurrency },
    profiles: [{ name: "bench", questions: "questions.json" }],
  };
  Deno.writeTextFileSync(join(folder, "questions.json"), JSON.stringify(asked));
  Deno.writeTextFileSync(join(folder, file), JSON.stringify(config));
  const gates = ["--fail-under", "pass_rate=1", "--fail-under", "tool_use_rate=1"];
  return { name: "evalsmith", command: [...EVALSMITH, "sweep", "--config", file, ...gates], cwd: folder };
}

async function againstBareLoop(folder: string): Promise<Row> {
  const questions = 2000;
  await using endpoint = startEndpoint(USUAL);
  // One question first, to learn which requests the bare loop must make.
  await measure(sweep(folder, endpoint, 1));
  const loop = [beside("bare_loop.ts"), `${endpoint.url}/v1/chat/completions`, `${questions}`, `${CONCURRENCY}`];
  const [ours, bare] = await race([
    sweep(folder, endpoint, questions),
    { name: "bare", command: [Deno.execPath(), "run", "-A", "--no-config", ...loop, ...endpoint.samples] },
  ]) as Measurement[];
  const ratio = ours.seconds / bare.seconds;
  return {
    work: "Sweep, 2,000 questions: two 50 ms model calls and a stdio tool call each, 32 at once",
    ours: describe(ours),
    peer: `bare fetch loop: ${describe(bare)}`,
    ratio: `${ratio.toFixed(2)}x its time`,
    target: "within 1.1x, 200 MiB",
    met: ratio <= 1.1 && ours.peakMiB <= 200,
  };
}

/** With a setup command, a server cannot start until the task before it has ended. */
async function isolated(folder: string): Promise<Row> {
  const questions = 20;
  await using endpoint = startEndpoint({ ...USUAL, delayMs: 300 });
  const withServer = (file: string, mcp: object): Contender =>
    sweep(folder, endpoint, questions, { concurrency: 1, mcp, file });
  const [ours, inTurn, shared] = await race([
    withServer("ahead.json", { isolate: "task" }),
    withServer("in_turn.json", { isolate: "task", setup: ["true"] }),
    withServer("shared.json", {}),
  ]) as Measurement[];
  const hidden = (inTurn.seconds - ours.seconds) / (inTurn.seconds - shared.seconds);
  return {
    work: "Isolated sweep, 20 questions: two 300 ms model calls and a new stdio server each, one at a time",
    ours: describe(ours),
    peer: `each server started in its turn: ${describe(inTurn)}; one shared server: ${describe(shared)}`,
    ratio: `${Math.round(hidden * 100)}% of the starts' time hidden`,
    target: "75%",
    met: hidden >= 0.75,
  };
}

async function withLongTranscripts(folder: string): Promise<Row> {
  const peakWith = async (answerLength: number): Promise<Measurement> => {
    await using endpoint = startEndpoint({ delayMs: 0, answerLength });
    return await measure(sweep(folder, endpoint, 20_000));
  };
  const short = await peakWith(USUAL.answerLength);
  const long = await peakWith(10_000);
  const ratio = long.peakMiB / short.peakMiB;
  return {
    work: "Sweep, 20,000 questions with no waiting and 10 kB answers",
    ours: describe(long),
    peer: `with 0.2 kB answers: ${describe(short)}`,
    ratio: `${ratio.toFixed(2)}x its memory`,
    target: "within 1.2x",
    met: ratio <= 1.2,
  };
}

/** Over HTTP, because Inspect starts a stdio server for each sample, and that would count as its own time. */
async function againstInspect(folder: string): Promise<Row> {
  const questions = 500;
  const bin = await pythonPeer("inspect-ai", INSPECT);
  await using endpoint = startEndpoint(USUAL);
  const task = [beside("inspect_task.py"), endpoint.url, `${questions}`, `${CONCURRENCY}`, join(folder, "logs")];
  const [ours, peer] = await race([
    sweep(folder, endpoint, questions, { mcp: { transport: "http" } }),
    { name: "Inspect AI", command: bin ? [join(bin, "python"), ...task] : undefined, cwd: folder },
  ]);
  const cpu = ({ cpuSeconds, peakMiB }: Measurement): string =>
    `${cpuSeconds.toFixed(2)} s of CPU, ${Math.round(peakMiB)} MiB`;
  const ratio = peer && peer.cpuSeconds / ours!.cpuSeconds;
  return {
    work: "Sweep overhead, 500 questions with an HTTP MCP server",
    ours: cpu(ours!),
    peer: peer ? `${peer.name}: ${cpu(peer)}` : "not measured",
    ratio: ratio ? `${ratio.toFixed(1)}x` : undefined,
    target: "5x",
    met: ratio ? ratio >= 5 : undefined,
  };
}
