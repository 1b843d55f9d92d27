import { exactInteger } from "../base/values.ts";
import { LIMITS } from "./limits.ts";

/** A quoted string, a NumPy dtype, a number or name, or punctuation. */
const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*('?)|"[^"\\]*(?:\\.[^"\\]*)*("?)|,\s*dtype=[\w'<>]+|[\w.+-]+|\S/gs;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?$/;
/** NumPy writes its values as calls, such as `np.float32(0.5)` and `array([1, 2], dtype=object)`. */
const NUMPY_TYPE = /^(?:array|np\.(?:str_|u?int\d+|float\d+))$/;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:10|0[\da-fA-F])[\da-fA-F]{4}|.)/gs;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };

/** Made once: many cells are tried, and a stack trace for each would take longer than the reading. */
const NO_LITERAL = new Error("not a Python literal");

/**
 * The value of a Python literal as `repr` or NumPy writes it, or `undefined` when it holds what JSON cannot.
 * Tuples and sets become lists.
 */
export function pythonLiteral(text: string): unknown {
  const tokens = [...text.matchAll(TOKEN)];
  let at = 0;
  const take = (token: string): boolean => tokens[at]?.[0] === token && ++at > 0;

  function value(depth: number): unknown {
    const [token = "", closingSingle, closingDouble] = tokens[at++] ?? [];
    if (depth > LIMITS.nesting) throw NO_LITERAL;
    if (closingSingle || closingDouble) return token.slice(1, -1).replace(ESCAPE, unescaped);
    if (token === "[") return items("]", () => value(depth + 1));
    if (token === "(") return items(")", () => value(depth + 1));
    if (token === "{") return dictOrSet(items("}", () => [value(depth + 1), take(":") ? value(depth + 1) : undefined]));
    if (/^(?:[Tt]rue|[Ff]alse|np\.(?:True|False)_)$/.test(token)) return /true/i.test(token);
    // pandas writes a missing value as nan.
    if (/^(?:None|null|nan|NaN)$/.test(token)) return null;
    if (NUMBER.test(token)) return /^-?\d{16,}$/.test(token) ? exactInteger(token) : Number(token);
    if (!NUMPY_TYPE.test(token) || !take("(")) throw NO_LITERAL;
    const wrapped = value(depth + 1);
    if (tokens[at]?.[0].includes("dtype=")) at++;
    if (!take(")")) throw NO_LITERAL;
    return wrapped;
  }

  function items<Item>(closing: string, item: () => Item): Item[] {
    const list: Item[] = [];
    while (!take(closing)) {
      list.push(item());
      // NumPy puts only white space between items.
      if (!take(",") && tokens[at]?.[0] !== closing && !/\s/.test(text[tokens[at]?.index - 1])) throw NO_LITERAL;
    }
    return list;
  }

  try {
    const whole = value(0);
    return at === tokens.length ? whole : undefined;
  } catch (error) {
    if (error === NO_LITERAL) return undefined;
    throw error;
  }
}

function dictOrSet(pairs: unknown[][]): unknown {
  if (pairs.length > 0 && pairs.every(([, value]) => value === undefined)) return pairs.map(([key]) => key);
  const dict = Object.fromEntries(
    pairs.map(([key, value]) => [typeof key === "string" ? key : JSON.stringify(key), value]),
  );
  const isWhole = Object.keys(dict).length === pairs.length;
  if (!isWhole || pairs.some(([key, value]) => value === undefined || Array.isArray(key))) throw NO_LITERAL;
  return dict;
}

function unescaped(whole: string, code: string): string {
  return code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : ESCAPES[code] ?? whole;
}
