// TypeScript's library does not describe JSON source text access yet.
const json = JSON as JSON & { rawJSON(text: string): LongInteger; isRawJSON(value: unknown): boolean };

/** An integer too long for a double. It keeps every digit, and `JSON.stringify` writes it as a number. */
interface LongInteger {
  readonly rawJSON: string;
}

export function isLongInteger(value: unknown): value is LongInteger {
  // Raw JSON has no prototype, and asking that first is several times quicker.
  return typeof value === "object" && value !== null && !(value instanceof Object) && json.isRawJSON(value);
}

/** The integer that `digits` spell, without rounding. */
export function exactInteger(digits: string): number | LongInteger {
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value : json.rawJSON(digits);
}

/** The nearest double. A stored result spells a float such as 1e18 in digits, which are read as a long integer. */
export function asFloat(value: number | LongInteger): number {
  return isLongInteger(value) ? Number(value.rawJSON) : value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLongInteger(value);
}

/** A value's JSON type. Messages name types and not content, which may not be evaluation data. */
export function typeName(value: unknown): "null" | "array" | "object" | "number" | "string" | "boolean" | "undefined" {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return isLongInteger(value) ? "number" : typeof value as "object";
}

/** Counts the keys of all objects in a value, or gives `undefined` when it nests deeper than `depth`. */
export function countKeys(value: unknown, depth: number): number | undefined {
  if (typeof value !== "object" || value === null || isLongInteger(value)) return 0;
  if (depth === 0) return undefined;
  let keys = 0;
  if (Array.isArray(value)) {
    for (const item of value) {
      const inside = countKeys(item, depth - 1);
      if (inside === undefined) return undefined;
      keys += inside;
    }
    return keys;
  }
  // `Object.values` would let one loop serve both, at three times the cost.
  for (const key in value) {
    const inside = countKeys(value[key as keyof object], depth - 1);
    if (inside === undefined) return undefined;
    keys += 1 + inside;
  }
  return keys;
}

/** Plain `JSON.parse`, or `undefined` for text that is not JSON. */
export function parsedOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether a field is set. Python writes null or [] for unused ones. */
export function isFilled(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** As `flatMap`, which takes several times as long over many short lists. */
export function gathered<Item, Part>(
  items: readonly Item[],
  partsOf: (item: Item) => readonly Part[] | undefined,
): Part[] {
  const all: Part[] = [];
  for (const item of items) partsOf(item)?.forEach((part) => all.push(part));
  return all;
}

/** An output or input as text. Any other JSON value becomes its JSON. */
export function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}

export function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change)) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapTexts(inner, change)])) as Value;
}
