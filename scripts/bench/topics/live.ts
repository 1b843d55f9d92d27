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
  speedRow,
} from "../measure.ts";
import { promptfoo } from "../prompts/promptfoo.ts";

const CALLS = Number(Deno.env.get("EVALSMITH_BENCH_CALLS") ?? 2000);
const CONCURRENCY = 32;
const DELAY_MS = 50;
const ANSWER = "Refunds take five days.";
const BARE_LOOP = fileURLToPath(new URL("../sweep/bare_loop.ts", import.meta.url));
const INPUTS = Array.from({ length: CALLS / 2 }, (_, id) => `Question ${id}?`);
const CHECKS = [{ type: "contains", value: "Refunds" }];
/** A reply in each API's form. */
const REPLIES = {
  chat: { choices: [{ finish_reason: "stop", message: { role: "assistant", content: ANSWER } }] },
  responses: { output: [{ type: "message", content: [{ type: "output_text", text: ANSWER }] }] },
  anthropic: {
    type: "message",
    content: [{ type: "text", text: ANSWER }],
    stop_reason: "end_turn",
    usage: { input_tokens: 10, output_tokens: 5 },
  },
  bedrock: {
    output: { message: { role: "assistant", content: [{ text: ANSWER }] } },
    stopReason: "end_turn",
    usage: { inputTokens: 10, outputTokens: 5, totalTokens: 15 },
  },
};
const AWS = { AWS_ACCESS_KEY_ID: "bench", AWS_SECRET_ACCESS_KEY: "bench", AWS_REGION: "us-east-1" };

export const bench: Bench = async function* () {
  const folder = await Deno.makeTempDir();
  try {
    let requests = 0;
    let sample = "";
    let reply: object = REPLIES.chat;
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      requests++;
      sample = await request.text();
      await new Promise((resolve) => setTimeout(resolve, DELAY_MS));
      return Response.json(reply);
    });
    const url = `http://127.0.0.1:${server.addr.port}/v1`;
    const run = (...flags: string[]): Contender => ({
      name: "evalsmith",
      command: [...EVALSMITH, "run", ...flags],
      cwd: folder,
      env: AWS,
    });

    for (const [api, body] of Object.entries(REPLIES)) {
      reply = body;
      requests = 0;
      writeSuite(folder, url, api);
      await measure(run("--live"));
      if (requests !== CALLS) throw new Error(`evalsmith made ${requests} calls`);
      const loop = [BARE_LOOP, `${url}/chat/completions`, `${CALLS}`, `${CONCURRENCY}`, sample];
      const [ours, bare] = await race([
        run("--live", "--recording", "timed"),
        { name: "bare", command: [Deno.execPath(), "run", "-A", "--no-config", ...loop] },
      ]) as Measurement[];
      const ratio = ours.seconds / bare.seconds;
      yield {
        work: `${CALLS} live model calls of ${DELAY_MS} ms, ${CONCURRENCY} at once, recorded and checked (api: ${api})`,
        ours: describe(ours),
        peer: `bare fetch loop: ${describe(bare)}`,
        ratio: `${ratio.toFixed(2)}x its time`,
        target: "within 1.1x",
        met: ratio <= 1.1,
      };
    }

    const rival = await cachedPromptfoo(folder);
    const [replay, peer] = await race([run(), rival]);
    if (!replay!.stdout.includes(`${CALLS} of ${CALLS} replies replayed`)) throw new Error("evalsmith did not replay");
    if (peer && Deno.statSync(join(folder, "calls")).size !== CALLS) throw new Error("promptfoo did not use its cache");
    yield speedRow("Their replay, against a cached run", replay!, peer, { times: 20, maxMiB: 200 });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
};

function writeSuite(folder: string, url: string, api: string): void {
  const write = (name: string, text: string): void => Deno.writeTextFileSync(join(folder, name), text);
  const side = (prompt: string): object => ({ model: { id: "model" }, prompt });
  write("golden.json", JSON.stringify(INPUTS.map((input, id) => ({ id, input, checks: CHECKS }))));
  write("old.txt", "Answer: {{input}}");
  write("new.txt", "Answer briefly: {{input}}");
  const prompts = { golden: "golden.json", baseline: side("old.txt"), candidate: side("new.txt") };
  write(
    "evalsmith.yaml",
    JSON.stringify({ providers: { bench: { base_url: url, api } }, run: { concurrency: CONCURRENCY }, prompts }),
  );
}

/** It runs with no network, so a script stands in for the model while its cache is filled. The script counts its calls. */
async function cachedPromptfoo(folder: string): Promise<Contender> {
  const config = join(folder, "promptfoo.json");
  const script = join(folder, "model.sh");
  Deno.writeTextFileSync(script, `printf x >> "${join(folder, "calls")}"; echo "${ANSWER}"\n`);
  const tests = INPUTS.map((input) => ({ vars: { input }, assert: CHECKS }));
  const prompts = ["Answer: {{input}}", "Answer briefly: {{input}}"];
  Deno.writeTextFileSync(config, JSON.stringify({ prompts, providers: [`exec: sh ${script}`], tests }));
  const { name, command, env } = await promptfoo(config, 1);
  const cached = {
    name,
    command: command?.filter((flag) => flag !== "--no-cache"),
    env: { ...env, PROMPTFOO_CACHE_PATH: join(folder, "cache") },
  };
  if (command) await measure(cached);
  return cached;
}
