import type { View } from "../history.ts";

export interface Sort {
  /** A column's title. */
  by: string | undefined;
  descending: boolean;
}

export type SortState = readonly [Sort, (sort: Sort) => void];

/** Null is unknown. */
export type SortKey = number | string | null;

const natural = new Intl.Collator("en", { numeric: true });

/** Unknown values come last in either direction. */
export function sorted<Row>(rows: readonly Row[], keyOf: (row: Row) => SortKey, descending: boolean): Row[] {
  const sign = descending ? -1 : 1;
  return rows.map((row) => ({ row, key: keyOf(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" ? a - Number(b) : natural.compare(a, String(b)));
    })
    .map(({ row }) => row);
}

/** A sort that is kept in the address. */
export function sortIn(view: View, titles: readonly string[], usual?: string): SortState {
  const { sort, order } = view.filters;
  return [
    { by: titles.find((title) => title === sort) ?? usual, descending: order === "descending" },
    ({ by, descending }) => view.filter({ sort: by, order: descending ? "descending" : undefined }),
  ];
}

export function sortHint({ by, descending }: Sort, isByName: boolean): string {
  if (isByName) return descending ? `by ${by}, last first` : `by ${by}`;
  return `${descending ? "highest" : "lowest"} ${by} first`;
}
