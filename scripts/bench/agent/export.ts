import { cachedInput } from "../peers.ts";

const TOOLS = ["find_customer", "list_charges", "get_order", "refund_charge", "send_reply"];
const PROMPT = "Answer as the support desk would, and look up what you need. ".repeat(60);
/** Runs overlap in a real export, so the lines of this many are mixed. */
const AT_ONCE = 100;

const traceIdOf = (trace: number): string => trace.toString(16).padStart(32, "0");
const argsOf = (trace: number, step: number): object => ({ id: `rec_${trace}`, limit: step });

/** A model span with its prompt and the tool span after it, as a line of OTLP. */
function stepLine(trace: number, step: number): string {
  const span = (at: number, attributes: Record<string, string>): object => ({
    traceId: traceIdOf(trace),
    spanId: at.toString(16).padStart(16, "0"),
    parentSpanId: "f".repeat(16),
    name: attributes["gen_ai.operation.name"],
    startTimeUnixNano: `${1_800_000_000 + at}000000000`,
    endTimeUnixNano: `${1_800_000_000 + at}500000000`,
    attributes: Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  });
  const call = { type: "tool_call", id: `call_${step}`, name: TOOLS[step], arguments: argsOf(trace, step) };
  const spans = [
    span(2 * step, {
      "gen_ai.operation.name": "chat",
      "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: [{ type: "text", content: PROMPT }] }]),
      "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: [call] }]),
    }),
    span(2 * step + 1, {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.name,
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.call.arguments": JSON.stringify(call.arguments),
    }),
  ];
  return `${JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })}\n`;
}

/** Traces of five calls and about 24 KB each, and the cases that they pass. `count` is a multiple of 100. */
export async function traceExport(count: number): Promise<{ cases: string; traces: string }> {
  const traces = await cachedInput(`traces-${count}.jsonl`, async (path) => {
    for (let first = 0; first < count; first += AT_ONCE) {
      const lines = TOOLS.flatMap((_, step) => Array.from({ length: AT_ONCE }, (_, at) => stepLine(first + at, step)));
      await Deno.writeTextFile(path, lines.join(""), { append: first > 0 });
    }
  });
  const cases = await cachedInput(`traces-${count}-cases.jsonl`, (path) => {
    const lines = Array.from({ length: count }, (_, trace) => {
      const expected = TOOLS.map((tool, step) => ({ tool, args: argsOf(trace, step) }));
      return `${JSON.stringify({ id: `task-${trace}`, traceId: traceIdOf(trace), expected })}\n`;
    });
    return Deno.writeTextFile(path, lines.join(""));
  });
  return { cases, traces };
}
