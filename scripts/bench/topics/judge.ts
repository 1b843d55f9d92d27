import assert from "node:assert/strict";
import { type Bench, describe, EVALSMITH, measure, race } from "../measure.ts";
import { cachedInput } from "../peers.ts";

const VOTES = 100_000;
const TARGET_SECONDS = 3;

function labelledRow(index: number): string {
  const context =
    `Order ${index} left the warehouse on Monday, and the carrier expects to deliver it within four days.`;
  const output = `Order ${index} ${index % 3 === 0 ? "was cancelled" : "left on Monday"}.`;
  // The judge disagrees with one label in ten.
  const label = (index % 3 === 0) === (index % 10 === 0);
  return `${JSON.stringify({ input: `Where is order ${index}?`, context, output, label })}\n`;
}

async function vote(request: Request): Promise<Response> {
  const verdict = (await request.text()).includes("was cancelled") ? "no" : "yes";
  const content = JSON.stringify({ reason: "The context gives the order's state.", unsupported_claim: "", verdict });
  return Response.json({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] });
}

export const bench: Bench = async function* () {
  const rows = (): string => Array.from({ length: VOTES }, (_, index) => labelledRow(index)).join("");
  const labels = await cachedInput("judge_labels.jsonl", (path) => Deno.writeTextFile(path, rows()));
  const command = [...EVALSMITH, "judge", labels, "--check", "grounded", "--model", "bench", "--recording"];
  const recording = await cachedInput("judge_recording", async (path) => {
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, vote);
    const env = { EVALSMITH_JUDGE_BASE_URL: `http://127.0.0.1:${server.addr.port}/v1` };
    await measure({ name: "recording", command: [...command, path, "--live"], env });
  });
  const [ours] = await race([{ name: "evalsmith", command: [...command, recording] }]);
  assert.match(ours!.stdout, /100000 labels of grounded: 10000 disagreements/);
  yield {
    work: "Measuring a judge on 100,000 recorded votes",
    ours: describe(ours!),
    target: `${TARGET_SECONDS} s`,
    met: ours!.seconds < TARGET_SECONDS,
  };
};
