/** A number as people type it. */
export const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** The width of the terminal's short report. */
export const COLUMNS = 100;

const MOST_DECIMALS = 12;
const SHORT_NAME = 24;

export function decimal(value: number): string {
  return value.toFixed(3).replace(/^-(?=0\.0+$)/, "");
}

/** With enough decimals to show on which side of `limit` the value lies. */
export function decimalBeside(value: number, limit: number): string {
  const isBelow = (number: number): boolean => Number((number - limit).toFixed(MOST_DECIMALS)) < 0;
  for (let digits = 3; digits < MOST_DECIMALS; digits++) {
    const text = digits === 3 ? decimal(value) : value.toFixed(digits);
    if (isBelow(Number(text)) === isBelow(value)) return text;
  }
  return value.toFixed(MOST_DECIMALS);
}

export function signed(value: number): string {
  return decimal(value).replace(/^(?=\d)/, "+");
}

export function range({ low, high }: { low: number; high: number }): string {
  return `${decimal(low)} to ${decimal(high)}`;
}

export function pText(p: number): string {
  return p < 0.001 ? "<0.001" : decimal(p);
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

/** An amount of money, with enough digits to tell fractions of a cent apart. */
export function dollars(amount: number | null): string {
  if (amount === null) return "unknown";
  return `$${amount.toFixed(amount === 0 || amount >= 1 ? 2 : Math.min(10, 2 - Math.floor(Math.log10(amount))))}`;
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** The first few names, then how many of `total` are left out. */
export function someOf(names: readonly string[], total = names.length, limit = 5): string {
  const shown = names.slice(0, limit);
  return shown.map((name) => clip(name, 60)).join(", ") +
    (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** A long name from the word at which it parts from the others, unless two would then read the same. */
export function shortName(name: string, names: readonly string[]): string {
  const shorten = (one: string): string => {
    if (one.length <= SHORT_NAME) return one;
    const starts = [...one.matchAll(/[/:_ -]/g)].map(({ index }) => index + 1);
    const start = starts.findLast((at) => names.some((other) => other !== one && other.startsWith(one.slice(0, at))));
    return (start ? "…" : "") + clip(one.slice(start), SHORT_NAME);
  };
  return new Set(names.map(shorten)).size === names.length ? shorten(name) : name;
}

/** Cuts text to about `length` UTF-16 units, between characters. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

const NAMED_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out the characters that could move a cursor, start a new line or reorder text. */
export function printable(text: string): string {
  return text.toWellFormed().replace(
    /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu,
    (character) => NAMED_ESCAPES[character] ?? unicodeEscape(character),
  );
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Undoes needless JSON escapes, which would hide an API key: PHP escapes "/", .NET "+" and Gson "=". */
export function withoutOptionalEscapes(text: string): string {
  return text.replace(
    /(?:\\u[\da-fA-F]{4})+|\\[/\\]/g,
    (escape) => JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1),
  );
}

/** Resolves the escapes in JSON text without parsing it, as it may be truncated. */
export function withoutEscapes(text: string): string {
  return text.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/g, (escape) => JSON.parse(`"${escape}"`));
}

/** An amount of any size, such as tokens or dollars, to three digits. */
export function amountText(value: number): string {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** With a fixed number of decimals, unless a small amount would then read as 0. */
export function fixedText(value: number, decimals = 3): string {
  const text = value.toFixed(decimals);
  return value > 0 && Number(text) === 0 ? amountText(value) : text;
}
