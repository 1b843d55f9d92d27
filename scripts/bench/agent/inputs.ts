import { Random } from "../../../core/stats/random.ts";
import { cachedInput } from "../peers.ts";

interface Call {
  tool: string;
  args: Record<string, unknown>;
}

const TOOLS = ["find_customer", "list_charges", "get_order", "search_articles", "refund_charge", "send_reply"];

function randomWords(seed: number, length: number): Uint32Array {
  const words = new Uint32Array(length);
  new Random(seed).fill(words);
  return words;
}

function callsFrom(words: Uint32Array): Call[] {
  return Array.from(words, (word) => ({
    tool: TOOLS[word % TOOLS.length],
    args: { id: `rec_${word.toString(36)}`, limit: word % 50, note: `Asked about ticket ${word % 9973} by email.` },
  }));
}

function shuffled<Item>(items: readonly Item[], seed: number): Item[] {
  const keys = randomWords(seed, items.length);
  return [...items.keys()].sort((a, b) => keys[a] - keys[b]).map((index) => items[index]);
}

/** OpenAI Chat messages, the form that the peer reads. */
function conversation(calls: readonly Call[]): object[] {
  return calls.flatMap(({ tool, args }, index) => [
    {
      role: "assistant",
      content: "",
      tool_calls: [{
        id: `call_${index}`,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(args) },
      }],
    },
    { role: "tool", tool_call_id: `call_${index}`, content: "Done." },
  ]);
}

function withWrongArgument(calls: readonly Call[], at: number): Call[] {
  return calls.with(at, { ...calls[at], args: { ...calls[at].args, limit: -1 } });
}

function casesFile(name: string, cases: () => object[]): Promise<string> {
  const lines = (): string => cases().map((entry) => `${JSON.stringify(entry)}\n`).join("");
  return cachedInput(`agent-${name}.jsonl`, (path) => Deno.writeTextFile(path, lines()));
}

/** Five calls a case and four trials an id. One case in ten has a wrong argument. */
export function manyCases(count: number): Promise<string> {
  return casesFile(`cases-${count}`, () =>
    Array.from({ length: count }, (_, index) => {
      const expected = callsFrom(randomWords(index >> 2, 5));
      const made = index % 10 === 0 ? withWrongArgument(expected, index % 3) : expected;
      return { id: `task-${index >> 2}`, trace: conversation(made), expected };
    }));
}

/** One long trace, shuffled or not. A wrong call at the end keeps either side from stopping early. */
export function longTrace(length: number, isShuffled: boolean): Promise<string> {
  return casesFile(`long-${length}-${isShuffled ? "shuffled" : "in-order"}`, () => {
    const expected = callsFrom(randomWords(1, length));
    const made = withWrongArgument(expected, length - 1);
    return [{ id: "long", trace: conversation(isShuffled ? shuffled(made, 2) : made), expected }];
  });
}

/** The hard case for alignment: one tool, shuffled, in turns of `turnSize`, and each range fits a tenth of the calls. */
export function overlappingTrace(length: number, turnSize: number): Promise<string> {
  return casesFile(`overlapping-${length}-${turnSize}`, () => {
    const values = Array.from({ length }, (_, index) => index);
    const trace = shuffled(values, 3).map((n, at) => ({ tool: "t", args: { n }, turn: Math.floor(at / turnSize) }));
    const expected = shuffled(values, 4)
      .map((n) => ({ tool: "t", args: { n: { type: "range", min: n - length / 20, max: n + length / 20 } } }));
    return [{ id: "overlapping", trace, expected }];
  });
}
