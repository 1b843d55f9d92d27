export type Filters = Readonly<Record<string, string | undefined>>;

/** All that the page's controls show: a tab, its open case and its filters. It is written `#view/item?filter=x`. */
export interface Address {
  view: string;
  item: readonly string[];
  filters: Filters;
}

export function parseAddress(hash: string): Address {
  const [path, ...query] = hash.slice(1).split("?");
  const [view, ...item] = path.split("/").map(decoded);
  return { view, item, filters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function formatAddress({ view, item, filters }: Address): string {
  const path = [view, ...item].map((part) => encodeURIComponent(part.toWellFormed())).join("/");
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value !== undefined) as string[][]);
  return query.size === 0 ? `#${path}` : `#${path}?${query}`;
}

/** A filter's value, unless the address was made for other data. Controls and data then both ignore it. */
export function oneOf(value: string | undefined, choices: readonly string[]): string | undefined {
  return choices.find((choice) => choice === value);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    // Typed by hand, with a bare percent sign.
    return part;
  }
}
