import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { useState } from "preact/hooks";
import type { RichCell } from "../../../base/blocks.ts";
import { decimal, range } from "../../../base/text.ts";
import { type Filled, type FilledTable, shareOf } from "../../outline/model.ts";
import type { Filters } from "../address.ts";
import { badge, cardTitle, Disclosure, note } from "./basics.tsx";
import { Go } from "./links.tsx";
import { type Column, sorted, Table } from "./table.tsx";

/** What the terminal draws, with plots, sorting and links into `section`. The children come before the folded blocks. */
export function Blocks({ blocks, section, children }: RenderableProps<{ blocks: Filled[]; section?: string }>): VNode {
  const draw = (block: Filled): VNode | undefined => {
    if (block.kind === "table") return <BlockTable {...block} section={section} />;
    if (block.kind === "note") return note(block.text, block.tone);
    if (block.kind === "list") return note(block.items.join("\n"), block.tone);
    if (block.kind === "heading") return <h2>{block.text}</h2>;
  };
  const folded = blocks.filter(({ under }) => under);
  return (
    <>
      {blocks.filter(({ under }) => !under).map(draw)}
      {children}
      {folded.length > 0 && <Disclosure summary={folded[0].under}>{folded.map(draw)}</Disclosure>}
    </>
  );
}

function BlockTable({ label, columns, total, rows, section }: FilledTable & { section?: string }): VNode {
  const [state, setState] = useState<Filters>({});
  const drawCell = (cell: RichCell): ComponentChildren => {
    const { text, tone, link, plot, value } = cell;
    // A budget's scale has no upper end.
    const shown = plot?.kind === "heat" && Number.isFinite(plot.scale[1])
      ? <span class="heat" style={{ "--share": shareOf(value!, plot.scale) }}>{text}</span>
      : tone
      ? badge(text, tone)
      : text;
    return <>{drawPlot(cell)}{link ? <Go to={{ ...link, section: link.section ?? section }}>{shown}</Go> : shown}</>;
  };
  const drawn = columns.map(({ title, align, decides }, index): Column<RichCell[]> => {
    const hasValues = rows.some((row) => row[index].value !== undefined);
    return {
      title,
      kind: align && index > 0 ? "figure" : undefined,
      isMinor: index > 0 && !decides && columns.some(({ decides }) => decides),
      cell: (row) => drawCell(row[index]),
      sortBy: (row) => hasValues ? row[index].value ?? null : row[index].text,
    };
  });
  const table = { label, columns: drawn, rows: sorted(rows, drawn, state), lacking: total - rows.length, state };
  return (
    <div class="card">
      {cardTitle(label)}
      <Table {...table} change={(changes) => setState({ ...state, ...changes })} />
    </div>
  );
}

/** A value as a bar, or a difference as a point beside a line at zero. Its interval is a whisker. */
function drawPlot({ value, plot, tone }: RichCell): VNode | null {
  if (!plot || plot.kind === "heat") return null;
  const { kind, interval } = plot;
  const at = (value: number): string =>
    `${100 * shareOf(value, kind === "bar" ? plot.scale : [-plot.reach, plot.reach])}%`;
  const label = decimal(value!) + (interval ? `, interval ${range(interval)}` : "");
  return (
    <span class={`plot ${kind} ${tone ?? ""}`} role="img" aria-label={label} title={label}>
      <span class="fill" style={{ width: at(value!) }} />
      {interval && <span class="whisker" style={{ "--low": at(interval.low), "--high": at(interval.high) }} />}
    </span>
  );
}
