export function tagsInText(text: string): string[] {
  const list = /^\s*\[(.*)\]\s*$/s.exec(text)?.[1];
  const parts = list === undefined ? text.split(/[,;|]/) : list.match(/"[^"]*"|'[^']*'|[^,\s][^,]*/g) ?? [];
  return parts.map((part) => part.trim().replace(/^(["'])(.*)\1$/s, "$2")).filter(Boolean);
}

/** A case's category and tags as one list, or `undefined` for none. */
export function tagsOf({ tags, category }: { tags?: string[] | null; category?: string | null }): string[] | undefined {
  if (!category && !tags?.length) return undefined;
  return [...new Set([...tagsInText(category ?? ""), ...tags ?? []].map((tag) => tag.trim()).filter(Boolean))];
}
