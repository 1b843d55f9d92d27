import type { ComponentChildren, VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { type RichCell, SHOWN_ROWS } from "../../../base/blocks.ts";
import { decimal, range } from "../../../base/text.ts";
import type { Filters } from "../address.ts";
import { type Filled, type FilledTable, shareOf } from "../../outline/model.ts";
import { Badge, Card, Disclosure, Note, shownHint } from "./basics.tsx";
import { EvidenceContext, Go } from "./links.tsx";
import { type Column, sorted, Table } from "./table.tsx";
/**
 * Draws what the terminal and Markdown draw, with the plots, links and sorting that only a page can have. A cell's
 * link leads to `section`, unless it says otherwise.
 */
export function Blocks({ blocks, section }: { blocks: readonly Filled[]; section?: string }): VNode {
  const draw = (block: Filled, key: number): VNode | undefined => {
    switch (block.kind) {
      case "heading":
        return <h3 key={key}>{block.text}</h3>;
      case "note":
        return <Note key={key} tone={block.tone}>{block.text}</Note>;
      case "list":
        return <Note key={key} tone={block.tone}>{block.items.join("\n")}</Note>;
      case "table":
        return <BlockTable key={key} block={block} section={section} />;
    }
  };
  const folded = Map.groupBy(blocks.filter(({ under }) => under), ({ under }) => under);
  return (
    <>
      {blocks.filter(({ under }) => !under).map(draw)}
      {[...folded].map(([title, members]) => <Disclosure key={title} summary={title}>{members.map(draw)}</Disclosure>)}
    </>
  );
}

function BlockTable(
  { block: { label, columns, total, rows }, section }: { block: FilledTable; section?: string },
): VNode {
  const [state, setState] = useState<Filters>({});
  const { placeOf } = useContext(EvidenceContext);
  const drawCell = ({ text, tone, value, plot, link }: RichCell): ComponentChildren => {
    // A budget's scale has no upper end.
    const drawn = plot?.kind === "heat" && Number.isFinite(plot.scale[1])
      ? <span class="heat" style={{ "--share": shareOf(value!, plot.scale) }}>{text}</span>
      : tone
      ? <Badge tone={tone}>{text}</Badge>
      : text;
    return link ? <Go to={placeOf({ ...link, section: link.section ?? section })}>{drawn}</Go> : drawn;
  };
  const drawn = columns.flatMap(({ title, align, decides }, index): Column<RichCell[]>[] => {
    const hasValues = rows.some((row) => row[index].value !== undefined);
    const text: Column<RichCell[]> = {
      title,
      kind: align && index > 0 ? "figure" : undefined,
      decides,
      cell: (row) => drawCell(row[index]),
      sortBy: (row) => hasValues ? row[index].value ?? null : row[index].text,
    };
    const kind = rows.map((row) => row[index].plot?.kind).find(Boolean);
    if (kind === undefined || kind === "heat") return [text];
    return [text, {
      title: kind === "gap" ? "against zero" : "on its scale",
      kind: "plot",
      cell: (row) => drawPlot(row[index]),
    }];
  });
  const pageSize = rows.length > SHOWN_ROWS ? SHOWN_ROWS / 2 : rows.length;
  return (
    <Card title={label} hint={shownHint(rows.length, total)}>
      <Table
        label={label}
        rows={sorted(rows, drawn, state)}
        columns={drawn}
        pageSize={pageSize}
        state={state}
        change={(changes) => setState({ ...state, ...changes })}
      />
    </Card>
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
    <span class={`${kind} ${tone ?? ""}`} role="img" aria-label={label} title={label}>
      <span class="fill" style={{ width: at(value!) }} />
      {interval && <span class="whisker" style={{ "--low": at(interval.low), "--high": at(interval.high) }} />}
    </span>
  );
}
