import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../../base/text.ts";
import { fitTable, type Layout, useMeasure } from "./fit.ts";
import { usePages, type Wanted } from "./pages.tsx";
import { type Sort, sorted, type SortKey, type SortState } from "./sort.ts";
import { shortened } from "./words.ts";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Makes the column sortable. */
  sortBy?(row: Row): SortKey;
  /** `figure` aligns right, and `plot` takes the spare width. */
  kind?: "figure" | "plot";
  /** Stays when there is no room for all. */
  decides?: boolean;
}

interface TableProps<Row> {
  label: string;
  /** The first column names the row. */
  columns: readonly (Column<Row> | false)[];
  rows: readonly Row[];
  /** For a sort that is kept outside the table. */
  sort?: SortState;
  pageSize?: number;
  wanted?: Wanted<Row>;
}

export function Table<Row>(props: TableProps<Row>): VNode {
  const { label, rows, pageSize = 10, wanted } = props;
  const columns = props.columns.filter((column) => !!column);
  const ownSort = useState<Sort>({ by: undefined, descending: false });
  const [{ by, descending }, setSort] = props.sort ?? ownSort;
  const ordered = useMemo(() => {
    const sortBy = columns.find(({ title, sortBy }) => sortBy && title === by)?.sortBy;
    return sortBy ? sorted(rows, sortBy, descending) : rows;
  }, [rows, by, descending]);
  const [page, pager] = usePages(ordered, pageSize, wanted);

  const [first, ...others] = columns;
  const hasDeciding = others.some(({ decides }) => decides);
  const isMinor = (column: Column<Row>): boolean => column !== first && !column.decides && column.kind !== "plot";
  const minor = hasDeciding ? columns.filter(isMinor).length : 0;
  const [showsAll, setShowsAll] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  const brief: Layout[] = minor > 0 && !showsAll ? ["brief"] : [];
  useMeasure(() => fitTable(frame.current!, ["full", "plain", ...brief, "banded", "stacked"]));

  const classOf = (column: Column<Row>): string => `${column.kind ?? ""} ${isMinor(column) ? "minor" : ""}`;
  const head = (column: Column<Row>, index: number): VNode => {
    const { title, sortBy } = column;
    const isSorted = sortBy && title === by;
    const toggle = (): void => setSort({ by: title, descending: Boolean(isSorted) && !descending });
    const order = descending ? "descending" : "ascending";
    const text = shortened(title);
    return (
      <th key={index} scope="col" class={classOf(column)} aria-sort={isSorted ? order : undefined} title={title}>
        {sortBy ? <button type="button" onClick={toggle}>{text}</button> : text}
      </th>
    );
  };
  const line = (row: Row, position: number): VNode => (
    <tr key={position}>
      <th scope="row">
        <div class="row-name">{first.cell(row)}</div>
      </th>
      {others.map((column, index) => (
        <td key={index} class={classOf(column)} data-label={shortened(column.title)}>{column.cell(row)}</td>
      ))}
    </tr>
  );
  return (
    <>
      <div class="table" ref={frame} style={{ "--columns": others.filter(({ kind }) => kind !== "plot").length }}>
        <div>
          <table aria-label={label}>
            <thead>
              <tr>{columns.map(head)}</tr>
            </thead>
            <tbody>{page.map(line)}</tbody>
          </table>
        </div>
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
      </div>
      {pager}
    </>
  );
}
