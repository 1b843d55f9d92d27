import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Block, type RichCell, SHOWN_ROWS, type TableBlock } from "../../../base/blocks.ts";
import type { Cell } from "../../../base/blocks.ts";
import { Bar, Gap, Heat, shareOf } from "./bars.tsx";
import { Badge, Card, Note } from "./basics.tsx";
import { type Column, Table } from "./table.tsx";

/** Draws what the terminal and Markdown draw, with the plots and the sorting that only a page can have. */
export function Blocks({ blocks }: { blocks: readonly Block[] }): VNode {
  return <>{blocks.map((block, index) => <OneBlock key={index} block={block} />)}</>;
}

function OneBlock({ block }: { block: Block }): VNode | null {
  switch (block.kind) {
    case "heading":
      return <h3>{block.text}</h3>;
    case "note":
      return <Note tone={block.tone}>{block.text}</Note>;
    case "list":
      return <ul class="warnings">{block.items.map((text, index) => <li key={index}>{text}</li>)}</ul>;
    case "table":
      return <BlockTable block={block} />;
    case "verdict":
      return null;
  }
}

function BlockTable({ block }: { block: TableBlock }): VNode {
  const { label, columns, length, total, rowAt } = block;
  const rows = useMemo(() => Array.from({ length }, (_, index) => rowAt(index)), [block]);
  const drawn = columns.flatMap(({ title, align }, index): Column<Cell[]>[] => {
    const rich = (row: Cell[]): RichCell => typeof row[index] === "string" ? { text: row[index] } : row[index];
    const hasValues = rows.some((row) => rich(row).value !== undefined);
    const text: Column<Cell[]> = {
      title,
      kind: align && "figure",
      cell: (row) => <CellText cell={rich(row)} />,
      sortBy: length < 2 ? undefined : (row) => hasValues ? rich(row).value ?? null : rich(row).text,
    };
    const kind = rows.map((row) => rich(row).plot?.kind).find(Boolean);
    if (kind === undefined || kind === "heat") return [text];
    return [text, {
      title: kind === "gap" ? "against zero" : "on its scale",
      kind: "plot",
      cell: (row) => plotOf(rich(row)),
    }];
  });
  return (
    <Card title={label} hint={total > length ? `${length} of ${total} were stored` : undefined}>
      <Table label={label} rows={rows} columns={drawn} pageSize={SHOWN_ROWS} />
    </Card>
  );
}

function CellText({ cell: { text, tone, value, plot } }: { cell: RichCell }): ComponentChildren {
  if (plot?.kind === "heat") return <Heat share={shareOf(value!, plot)}>{text}</Heat>;
  return tone ? <Badge tone={tone}>{text}</Badge> : text;
}

function plotOf({ value, plot, tone }: RichCell): ComponentChildren {
  if (plot?.kind === "bar") return <Bar value={value!} interval={plot.interval} scale={plot.scale} tone={tone} />;
  return plot?.kind === "gap" && <Gap gap={{ ...plot.interval, mean: value! }} reach={plot.reach} tone={tone} />;
}
