// The attributes by which each tracer describes a span. Of each list, the first that is filled counts.
import { exactInteger, isFilled, isRecord } from "../../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "../fields.ts";

// A convention is known by the attribute that gives a span's kind.
export const GEN_AI = "gen_ai.operation.name";
export const OPEN_INFERENCE = "openinference.span.kind";
export const LANGSMITH = "langsmith.span.kind";
export const LANGFUSE = "langfuse.observation.type";
export const MLFLOW = "mlflow.spanType";
export const AGENTS = "openai_agents.type";

/** In these, a model span's output is the reply as its SDK gave it. */
export const KEEP_REPLIES = [LANGSMITH, LANGFUSE, MLFLOW, AGENTS];
export const CONVENTIONS = [GEN_AI, OPEN_INFERENCE, "ai.operationId", "traceloop.span.kind", ...KEEP_REPLIES];

/** These tracers give every span a kind, so an input without one is suspect. */
export const TYPED_INPUT = ["traceloop.entity.input", "mlflow.spanInputs"];

/** The input of a Python function. `own.input` and `own.output` stand for fields beside the attributes. */
export const INPUT = ["input.value", ...TYPED_INPUT, "own.input", "langfuse.observation.input", "gen_ai.prompt"];
export const OUTPUT = ["own.output", "langfuse.observation.output", "mlflow.spanOutputs", "gen_ai.completion"];

export function firstOf({ attributes }: { attributes: Map<string, unknown> }, keys: readonly string[]): unknown {
  for (const key of keys) if (attributes.get(key)) return attributes.get(key);
}

/** The key under which `attributesOf` keeps what it cannot read. */
export const UNREAD = "";
const PAIR_KEYS = ["key", "value", "type"];

export function attributesOf(written: unknown): Map<string, unknown> {
  const attributes = new Map<string, unknown>();
  // Phoenix nests what others join with dots. An object is kept whole as well, as arguments may be one.
  const add = (prefix: string, fields: Fields, depth: number): void => {
    for (const [key, value] of Object.entries(fields)) {
      attributes.set(prefix + key, value);
      if (isRecord(value) && depth < 4) add(`${prefix}${key}.`, value, depth + 1);
    }
  };
  for (const member of membersIn(written)) {
    const fields = fieldsOf(member);
    if (typeof fields.key === "string" && Object.keys(fields).every((key) => PAIR_KEYS.includes(key))) {
      attributes.set(fields.key, otlpValue(fields.value));
    } else if (Array.isArray(written) && "value" in fields || !isRecord(member) && isFilled(member)) {
      attributes.set(UNREAD, member);
    } else add("", fields, 0);
  }
  return attributes;
}

/** The value inside OTLP's `{stringValue: ...}` and its kin. Jaeger writes values bare. */
function otlpValue(wrapped: unknown): unknown {
  if (!isRecord(wrapped)) return wrapped;
  // Phoenix writes every kind, with null for those that the value is not.
  const [kind = "", value] = Object.entries(wrapped).find(([, inner]) => inner !== null) ?? [];
  if (typeof value === "string" && !kind.startsWith("int")) return value;
  const values = recordsOf(fieldsOf(value).values);
  if (kind.startsWith("array")) return values.map(otlpValue);
  if (kind.startsWith("kvlist")) {
    return Object.fromEntries(values.map((pair) => [idOf(pair.key), otlpValue(pair.value)]));
  }
  return kind.startsWith("int") && /^(?:0|-?[1-9]\d*)$/.test(idOf(value)) ? exactInteger(idOf(value)) : value;
}
