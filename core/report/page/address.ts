export type Filters = Readonly<Record<string, string | undefined>>;

/** What a link leads to: one view of the page, perhaps filtered, perhaps with an item open. */
export interface Place {
  view: string;
  item?: readonly string[];
  filters?: Filters;
}

/** All that the page's controls show. It is written as `#view/item/parts?filter=x&otherView.filter=y`. */
export interface Address {
  view: string;
  item: readonly string[];
  filters: ReadonlyMap<string, Filters>;
}

export function parseAddress(hash: string): Address {
  const [path, ...query] = hash.replace(/^#/, "").split("?");
  const [view, ...item] = path.split("/").map(decoded);
  const filters = new Map<string, Filters>();
  for (const [name, value] of new URLSearchParams(query.join("?"))) {
    const [, owner = view, key] = /^(?:(.*)\.)?(.*)$/s.exec(name)!;
    filters.set(owner, { ...filters.get(owner), [key]: value });
  }
  return { view, item, filters };
}

export function formatAddress({ view, item, filters }: Address): string {
  const pairs = [...filters].flatMap(([owner, values]) =>
    Object.entries(values).filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${encoded(owner === view ? key : `${owner}.${key}`)}=${encoded(value!)}`)
  );
  const path = [view, ...item].map(encoded).join("/");
  return pairs.length === 0 ? `#${path}` : `#${path}?${pairs.join("&")}`;
}

/** The place's filters replace those of its view. The other views keep theirs. */
export function addressOf({ view, item = [], filters = {} }: Place, from?: Address): Address {
  return { view, item, filters: new Map(from?.filters).set(view, filters) };
}

/** A filter's value, unless the address was made for other data. Controls and data then both ignore it. */
export function oneOf(value: string | undefined, choices: readonly string[]): string | undefined {
  return choices.find((choice) => choice === value);
}

function encoded(part: string): string {
  return encodeURIComponent(part.toWellFormed());
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    // Typed by hand, with a bare percent sign.
    return part;
  }
}
