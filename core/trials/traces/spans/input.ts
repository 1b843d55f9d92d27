import { isRecord } from "../../../base/values.ts";
import { decoded, type Fields, fieldsOf, idOf } from "../fields.ts";
import { userTexts } from "../user_messages.ts";
import type { Span } from "./span.ts";

/** The attributes that hold a span's whole input. */
const INPUT_KEYS = [
  ...["gen_ai.input.messages", "llm.input_messages", "ai.prompt.messages", "ai.prompt", "gen_ai.prompt"],
  ...["input.value", "traceloop.entity.input", "langsmith.inputs", "langfuse.observation.input"],
  ...["mlflow.spanInputs", "openai_agents.input", "gcp.vertex.agent.llm_request"],
];
const FLAT_FIELD =
  /^(?:llm\.input_messages\.(\d+)\.message|gen_ai\.prompt\.(\d+))\.(role|content$|contents\.\d+\.message_content\.text)/;

/** What the user asked, by this span's input. Any messages before the last are those of earlier traces. */
export function inputOfSpan(span: Span): string | undefined {
  const { attributes, conversation, parent } = span;
  const inputs = [conversation?.input, ...INPUT_KEYS.map((key) => attributes.get(key))].map(decoded);
  const asked = [flatMessages(span), ...inputs].map(userTexts).find((texts) => texts.length > 0);
  return asked?.at(-1) ?? (parent ? undefined : inputs.map(loneText).find(Boolean));
}

function flatMessages({ attributes }: Span): Fields[] {
  const messages = new Map<number, { role: string; content: unknown[] }>();
  for (const [key, value] of attributes) {
    const [, first, second, field] = FLAT_FIELD.exec(key) ?? [];
    if (!field) continue;
    const message = messages.getOrInsert(Number(first ?? second), { role: "", content: [] });
    if (field === "role") message.role = idOf(value);
    else message.content.push(value);
  }
  return [...messages].sort(([a], [b]) => a - b).map(([, message]) => message);
}

/** The argument of an agent's function that takes one text and nothing else. */
function loneText(input: unknown): string | undefined {
  if (typeof input === "string") return /^\s*[[{]/.test(input) ? undefined : input;
  const { args, kwargs } = fieldsOf(input);
  const isWrapped = Array.isArray(args) && isRecord(kwargs);
  const values = isWrapped ? [...args, ...Object.values(kwargs)] : Object.values(fieldsOf(input));
  return values.length === 1 && typeof values[0] === "string" ? values[0] : undefined;
}
