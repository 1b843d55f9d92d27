export interface Searchable<Item> {
  /** Its id first, then any other name that it is shown by. */
  namesOf(item: Item): readonly string[];
  /** All else that is shown of it. */
  textsOf(item: Item): readonly (string | null | undefined)[];
}

/** The items that show the text, in any case. A name in double quotes finds only the items of exactly that name. */
export function search<Item>(items: readonly Item[], typed: string, fields: Searchable<Item>): readonly Item[] {
  const text = typed.trim();
  if (text === "") return items;
  const quoted = /^["“](.+)["”]$/s.exec(text)?.[1];
  const named = quoted === undefined ? [] : items.filter((item) => fields.namesOf(item).includes(quoted));
  if (named.length > 0) return named;
  // A pattern ignores case without copying the text. Between words it skips the marks that Markdown does not show.
  const words = text.split(/\s+/).map((word) => RegExp.escape(word));
  const pattern = new RegExp(words.join("[*_`]{0,3}\\s+[*_`]{0,3}"), "iu");
  const shows = (shown: string | null | undefined): boolean => Boolean(shown) && pattern.test(shown!);
  return items.filter((item) => fields.namesOf(item).some(shows) || fields.textsOf(item).some(shows));
}
