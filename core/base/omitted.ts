/** A result section whose long lists may have been cut, as MCP tools do. `omitted` counts the items cut from each. */
export interface Capped {
  omitted?: Record<string, number>;
}

/** How long a section's list was before any cut. Counts and verdicts use this, never the list's length. */
export function totalOf<Key extends string>(section: Capped & { [K in Key]?: readonly unknown[] }, list: Key): number {
  return (section[list]?.length ?? 0) + (section.omitted?.[list] ?? 0);
}
