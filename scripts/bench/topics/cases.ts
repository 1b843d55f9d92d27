import { fileURLToPath } from "node:url";
import {
  type Bench,
  type Contender,
  describe,
  EVALSMITH,
  type Measurement,
  race,
  type Row,
  speedRow,
} from "../measure.ts";
import { answerTo } from "../cases/app.ts";
import { cachedInput } from "../peers.ts";
import { promptfoo } from "../prompts/promptfoo.ts";

const DENO = [Deno.execPath(), "run", "--allow-all", "--no-config"];
const APP = fileURLToPath(new URL("../cases/app.ts", import.meta.url));

export const bench: Bench = async function* () {
  const script = await cachedInput("empty.js", (path) => Deno.writeTextFile(path, ""));
  const [floor] = await race([{ name: "empty Deno script", command: [...DENO, script] }], 31);
  const [ours, peer] = await race([await evalsmith(10_000), await promptfoo(await promptfooConfig(10_000), 1)]);
  const work = "10,000 cases with a check, a snippet and an expected call, through a command";
  yield speedRow(work, passed(ours!), peer, { times: 20, maxMiB: 256 });
  yield timesRow("The same", ours!, floor!, 80);
  const [large] = await race([await evalsmith(100_000)]);
  yield timesRow("100,000 such cases", passed(large!), { ...ours!, name: "10,000" }, 10);
};

function timesRow(work: string, ours: Measurement, other: Measurement, most: number): Row {
  const ratio = ours.seconds / other.seconds;
  const peer = `${other.name}: ${describe(other)}`;
  return {
    work,
    ours: describe(ours),
    peer,
    ratio: `${ratio.toFixed(1)}x the time`,
    target: `at most ${most}x`,
    met: ratio <= most,
  };
}

function passed(measurement: Measurement): Measurement {
  if (!measurement.stdout.includes("every case passed")) throw new Error(`evalsmith failed: ${measurement.stdout}`);
  return measurement;
}

function casesOf(size: number): { id: string; input: string; answer: string; snippet: string }[] {
  return Array.from({ length: size }, (_, n) => ({
    id: `c${n}`,
    input: `Where is order ${n}?`,
    answer: `${n} ships on Monday`,
    snippet: `Order ${n} leaves the warehouse`,
  }));
}

async function evalsmith(size: number): Promise<Contender> {
  const lines = (): string[] =>
    casesOf(size).map(({ id, input, answer, snippet }) =>
      JSON.stringify({
        id,
        input,
        checks: [{ type: "contains", value: answer }],
        snippets: [snippet],
        expected_calls: [{ tool: "search", args: { query: { type: "exact", value: input } } }],
      })
    );
  const cases = await cachedInput(`cases-${size}.jsonl`, (path) => Deno.writeTextFile(path, lines().join("\n")));
  const suite = `${cases}.suite.json`;
  await Deno.writeTextFile(suite, JSON.stringify({ cases, target: { command: [...DENO, APP] } }));
  return { name: "evalsmith", command: [...EVALSMITH, "run", suite, "--live"] };
}

/** promptfoo starts a command for each case, so it is spared that: its echo provider is handed the same outputs. */
function promptfooConfig(size: number): Promise<string> {
  const tests = casesOf(size).map(({ input, answer, snippet }) => ({
    vars: { input, reply: JSON.stringify(answerTo(input)) },
    assert: [
      { type: "contains", value: answer, transform: "JSON.parse(output).output" },
      { type: "contains", value: snippet },
      { type: "javascript", value: "JSON.parse(output).trace[0].args.query === context.vars.input" },
    ],
  }));
  const config = { prompts: ["{{reply}}"], providers: ["echo"], tests };
  return cachedInput(`cases-${size}.promptfoo.json`, (path) => Deno.writeTextFile(path, JSON.stringify(config)));
}
