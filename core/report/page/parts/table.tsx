import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { usePages } from "./controls.tsx";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Makes the column sortable. Null is unknown, and sorts last. */
  sortBy?(row: Row): number | string | null;
  /** `figure` aligns right, and `plot` takes the spare width. */
  kind?: "figure" | "plot";
}

interface TableProps<Row> {
  label: string;
  /** The first column names the row. */
  columns: readonly (Column<Row> | false)[];
  rows: readonly Row[];
  /** The title of the column that the rows come sorted by, ascending. */
  sortedBy?: string;
  pageSize?: number;
}

const natural = new Intl.Collator("en", { numeric: true });

export function Table<Row>({ label, columns: given, rows, sortedBy, pageSize = 10 }: TableProps<Row>): VNode {
  const columns = given.filter((column) => !!column);
  const [sort, setSort] = useState({ title: sortedBy, sign: 1 });
  const sorted = useMemo(() => {
    const sortBy = columns.find(({ title }) => title === sort.title)?.sortBy;
    if (!sortBy) return rows;
    return rows.map((row) => ({ row, key: sortBy(row) }))
      .sort(({ key: a }, { key: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return sort.sign * (typeof a === "number" ? a - +b : natural.compare(a, `${b}`));
      })
      .map(({ row }) => row);
  }, [rows, sort]);
  const [page, pager] = usePages(sorted, pageSize);

  const head = ({ title, sortBy, kind }: Column<Row>, index: number): VNode => {
    const isSorted = sortBy && title === sort.title;
    const toggle = (): void => setSort({ title, sign: isSorted ? -sort.sign : 1 });
    const order = sort.sign > 0 ? "ascending" : "descending";
    return (
      <th key={index} scope="col" class={kind} aria-sort={isSorted ? order : undefined}>
        {sortBy ? <button type="button" onClick={toggle}>{title}</button> : title}
      </th>
    );
  };
  const [first, ...others] = columns;
  return (
    <>
      <div class="scroll" tabIndex={0} role="group" aria-label={label}>
        <table aria-label={label}>
          <thead>
            <tr>{columns.map(head)}</tr>
          </thead>
          <tbody>
            {page.map((row, position) => (
              <tr key={position}>
                <th scope="row">
                  <div class="row-name">{first.cell(row)}</div>
                </th>
                {others.map(({ cell, kind }, index) => <td key={index} class={kind}>{cell(row)}</td>)}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {pager}
    </>
  );
}
