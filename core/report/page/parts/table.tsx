import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, wholeNumber } from "../../../base/text.ts";
import type { Filters } from "../address.ts";
import { stepButton } from "./basics.tsx";

export interface Column<Row> {
  title: string;
  /** `position` is the row's on its page. */
  cell(row: Row, position: number): ComponentChildren;
  /** Null is unknown. */
  sortBy?(row: Row): number | string | null;
  /** `figure` aligns right, `plot` takes the spare width, and a `cell` holds a button. */
  kind?: "figure" | "plot" | "cell";
  /** Stays when there is no room for all. */
  decides?: boolean;
}

interface TableProps<Row> {
  label: string;
  /** The first column names the row. */
  columns: readonly Column<Row>[];
  /** Already in the order of `state`, which has `sort`, `order` and `page`. */
  rows: readonly Row[];
  state: Filters;
  change(changes: Filters): void;
  pageSize: number;
}

const natural = new Intl.Collator("en", { numeric: true });

/** `sort` is a column's position, from 1. Unknown values come last in either direction. */
export function sorted<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  { sort, order }: Filters,
): readonly Row[] {
  const sortBy = columns[Number(sort) - 1]?.sortBy;
  if (!sortBy) return rows;
  const sign = order === "descending" ? -1 : 1;
  return rows.map((row) => ({ row, key: sortBy(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" ? a - Number(b) : natural.compare(a, String(b)));
    })
    .map(({ row }) => row);
}

export function Table<Row>({ label, rows, columns, pageSize, state, change }: TableProps<Row>): VNode {
  const { sort, order, page } = state;
  const pages = Math.ceil(rows.length / pageSize);
  const shownPage = Math.max(1, Math.min(pages, parseInt(page ?? "") || 1));
  const start = (shownPage - 1) * pageSize;
  const shown = rows.slice(start, start + pageSize);

  const [first, ...others] = columns;
  const isMinor = (column: Column<Row>): boolean => column !== first && !column.decides && column.kind !== "plot";
  const minor = others.some(({ decides }) => decides) ? columns.filter(isMinor).length : 0;
  const [showsAll, setShowsAll] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  // The first layout in which the table fits, so that it never scrolls sideways or clips a number. `plain` leaves out
  // plots, `brief` also the columns that do not decide, and `stacked` lets labelled cells wrap.
  useLayoutEffect(() => {
    const element = frame.current!;
    const table = element.querySelector("table")!;
    const fit = (): void => {
      for (const layout of ["full", "plain", ...minor > 0 && !showsAll ? ["brief"] : [], "stacked"]) {
        element.dataset.layout = layout;
        if (table.scrollWidth <= element.offsetWidth + 1) break;
      }
      element.style.setProperty("--head-height", `${table.tHead!.offsetHeight}px`);
    };
    fit();
    addEventListener("resize", fit);
    return () => removeEventListener("resize", fit);
  });
  const classOf = (column: Column<Row>): string => `${column.kind ?? ""} ${isMinor(column) ? "minor" : ""}`;
  const head = (column: Column<Row>, index: number): VNode => {
    const position = String(index + 1);
    const direction = sort !== position ? undefined : order === "descending" ? order : "ascending";
    const toggle = (): void =>
      change({ sort: position, order: direction === "ascending" ? "descending" : undefined, page: undefined });
    return (
      <th key={index} scope="col" class={classOf(column)} aria-sort={direction}>
        {column.sortBy ? <button type="button" onClick={toggle}>{column.title}</button> : column.title}
      </th>
    );
  };
  const line = (row: Row, position: number): VNode => (
    <tr key={position}>
      <th scope="row">{first.cell(row, position)}</th>
      {others.map((column, index) => (
        <td key={index} class={classOf(column)} data-label={column.title}>{column.cell(row, position)}</td>
      ))}
    </tr>
  );
  const turn = (text: string, to: number): VNode =>
    stepButton(text, to < 1 || to > pages ? undefined : () => change({ page: String(to) }));
  return (
    <div class="table" ref={frame}>
      <table aria-label={label}>
        <thead>
          <tr>{columns.map(head)}</tr>
        </thead>
        <tbody>{shown.map(line)}</tbody>
      </table>
      {minor > 0 && (
        <button
          type="button"
          class="more-columns"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? "Fewer columns" : count(minor, "more column")}
        </button>
      )}
      {rows.length === 0 && <p class="muted" role="status">Nothing matches.</p>}
      {pages > 1 && (
        <div class="pager">
          <span role="status">
            {wholeNumber(start + 1)}–{wholeNumber(start + shown.length)} of {wholeNumber(rows.length)}
          </span>
          {turn("Previous", shownPage - 1)}
          {turn("Next", shownPage + 1)}
        </div>
      )}
    </div>
  );
}
