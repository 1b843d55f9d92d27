import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SHOWN_ROWS } from "../../../base/blocks.ts";
import type { Filters } from "../address.ts";
import { stepButton } from "./basics.tsx";

export interface Column<Row> {
  title: string;
  /** `position` is the row's on its page. */
  cell(row: Row, position: number): ComponentChildren;
  /** Null is unknown. */
  sortBy(row: Row): number | string | null;
  /** A `figure` aligns right, and a `cell` holds a button. */
  kind?: "figure" | "cell";
  /** Left out where there is no room for it, until the reader asks. */
  isMinor?: boolean;
}

interface TableProps<Row> {
  label: string;
  /** The first column names the row. */
  columns: readonly Column<Row>[];
  /** Already in the order of `state`, which has `sort`, `order` and `page`. */
  rows: Row[];
  /** How many rows the result was cut by. */
  lacking: number;
  state: Filters;
  change(changes: Filters): void;
}

const natural = new Intl.Collator("en", { numeric: true });

/** `sort` is a column's position, from 1. Unknown values come last in either direction. */
export function sorted<Row>(rows: Row[], columns: readonly Column<Row>[], { sort, order }: Filters): Row[] {
  const sortBy = columns[Number(sort) - 1]?.sortBy;
  const sign = order === "descending" ? -1 : 1;
  return !sortBy ? rows : rows.toSorted((first, second) => {
    const [a, b] = [sortBy(first), sortBy(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - Number(b) : natural.compare(a, String(b)));
  });
}

export function Table<Row>({ label, rows, lacking, columns, state, change }: TableProps<Row>): VNode {
  const pages = Math.ceil(rows.length / SHOWN_ROWS);
  const page = Math.max(1, Math.min(pages, parseInt(state.page ?? "") || 1));
  const start = (page - 1) * SHOWN_ROWS;
  const shown = rows.slice(start, start + SHOWN_ROWS);

  const [showsAll, setShowsAll] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  // The first layout that fits, so that a table never scrolls sideways or clips a number. `stacked` labels each cell.
  useLayoutEffect(() => {
    const element = frame.current!;
    const table = element.querySelector("table")!;
    const fit = (): void => {
      for (const layout of ["full", ...showsAll ? [] : ["brief"], "stacked"]) {
        element.dataset.layout = layout;
        if (table.scrollWidth <= element.offsetWidth + 1) break;
      }
      element.style.setProperty("--head-height", `${table.tHead!.offsetHeight}px`);
    };
    fit();
    addEventListener("resize", fit);
    return () => removeEventListener("resize", fit);
  });

  const head = ({ title, kind, isMinor }: Column<Row>, index: number): VNode => {
    const sort = String(index + 1);
    const direction = state.sort !== sort ? undefined : state.order === "descending" ? "descending" : "ascending";
    const order = direction === "ascending" ? "descending" : undefined;
    return (
      <th scope="col" class={kind} data-minor={isMinor} aria-sort={direction}>
        <button type="button" onClick={() => change({ sort, order, page: undefined })}>{title}</button>
      </th>
    );
  };
  const [first, ...others] = columns;
  const line = (row: Row, position: number): VNode => (
    <tr>
      <th scope="row">{first.cell(row, position)}</th>
      {others.map(({ title, kind, isMinor, cell }, at) => (
        <td key={at} class={kind} data-minor={isMinor} data-label={title}>{cell(row, position)}</td>
      ))}
    </tr>
  );
  return (
    <div class="table" ref={frame}>
      <table aria-label={label}>
        <thead>
          <tr>{columns.map(head)}</tr>
        </thead>
        <tbody>{shown.map(line)}</tbody>
      </table>
      <button type="button" class="more" onClick={() => setShowsAll(true)}>More columns</button>
      {lacking > 0 && <p class="muted">{lacking} more are not in this report.</p>}
      {pages > 1 && (
        <div class="pager">
          <span role="status">{start + 1}–{start + shown.length} of {rows.length}</span>
          {stepButton("Previous", page > 1 && (() => change({ page: String(page - 1) })))}
          {stepButton("Next", page < pages && (() => change({ page: String(page + 1) })))}
        </div>
      )}
    </div>
  );
}
