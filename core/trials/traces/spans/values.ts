import { exactInteger, isFilled, isLongInteger, isRecord } from "../../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "../fields.ts";

/** One spelling for the hex, 0x, MLflow, base64 and integer forms in which exporters write a trace id. */
export function traceIdOf(written: unknown): string {
  const text = idOf(written).replace(/^tr-(?=[\da-f]{32}$)/, "");
  if (/^\d{33,39}$/.test(text) || isLongInteger(written) && /^\d+$/.test(text)) {
    return BigInt(text).toString(16).padStart(32, "0");
  }
  if (/^[A-Za-z\d+/]{21}[AQgw]==$/.test(text)) return Uint8Array.fromBase64(text).toHex();
  return /^(?:0x)?[\da-f]+$/i.test(text) ? text.replace(/^0x/i, "").toLowerCase() : text;
}

export function timeOf(written: unknown): bigint | undefined {
  if (Array.isArray(written)) {
    // JavaScript's SDK: seconds and nanoseconds.
    return written.length === 2 && written.every(Number.isInteger)
      ? (BigInt(written[0]) * 10n ** 9n + BigInt(written[1])) * 10n ** 9n
      : undefined;
  }
  if (written === undefined) return undefined;
  const text = Number.isInteger(written) ? BigInt(written as number).toString() : idOf(written);
  // `Date` keeps only milliseconds, and quick tools start within one.
  const [, fraction = ""] = /\.(\d+)/.exec(text) ?? [];
  const whole = text.replace(/\.\d+/, "");
  const units = /^\d+$/.test(whole) ? whole : Date.parse(whole) / 1000;
  if (typeof units === "number" && !Number.isInteger(units)) return undefined;
  return BigInt(units + fraction.padEnd(9, "0").slice(0, 9));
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
