import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Block, rich, type RichCell, SHOWN_ROWS, type TableBlock } from "../../../base/blocks.ts";
import { Bar, Gap, Heat, shareOf } from "./bars.tsx";
import { Badge, Card, Disclosure, Name, Note } from "./basics.tsx";
import { ToEvidence } from "./links.tsx";
import { type Column, Table } from "./table.tsx";
import { capitalised, inWords, storedHint } from "./words.ts";

interface BlocksProps {
  blocks: readonly Block[];
  /** Where a cell's link leads, unless it says otherwise. */
  section?: string;
  /** Drawn after the blocks that are in view, and before those that are folded away. */
  children?: ComponentChildren;
}

/** Draws what the terminal and Markdown draw, with the plots, links and sorting that only a page can have. */
export function Blocks({ blocks, section, children }: BlocksProps): VNode {
  const byTitle = Map.groupBy(blocks, ({ under }) => under);
  const drawn = (title: string | undefined): VNode[] | undefined =>
    byTitle.get(title)?.map((block, index) => <OneBlock key={index} block={block} section={section} />);
  const titles = [...byTitle.keys()].filter((title) => title !== undefined);
  return (
    <>
      {drawn(undefined)}
      {children}
      {titles.map((title) => <Disclosure key={title} class="fold" summary={title}>{() => drawn(title)}</Disclosure>)}
    </>
  );
}

function OneBlock({ block, section }: { block: Block; section?: string }): VNode | null {
  switch (block.kind) {
    case "heading":
      return <h3>{block.text}</h3>;
    case "note":
      return <Note tone={block.tone}>{inWords(block.text)}</Note>;
    case "list":
      return (
        <ul class={block.tone ? `lines callout ${block.tone}` : "lines"}>
          {block.items.map((text, index) => <li key={index}>{text}</li>)}
        </ul>
      );
    case "table":
      return <BlockTable block={block} section={section} />;
    case "cases":
    case "verdict":
      return null;
  }
}

function BlockTable({ block, section }: { block: TableBlock; section?: string }): VNode {
  const { columns, length, total, rowAt } = block;
  const label = inWords(block.label);
  const rows = useMemo(() => Array.from({ length }, (_, index) => rowAt(index).map(rich)), [block]);
  const drawn = columns.flatMap(({ title, align, decides }, index): Column<RichCell[]>[] => {
    const hasValues = rows.some((row) => row[index].value !== undefined);
    const text: Column<RichCell[]> = {
      title: inWords(title),
      kind: align && index > 0 ? "figure" : undefined,
      decides,
      cell: (row) => <LinkedCell cell={row[index]} section={section} />,
      sortBy: length < 2 ? undefined : (row) => hasValues ? row[index].value ?? null : row[index].text,
    };
    const kind = rows.map((row) => row[index].plot?.kind).find(Boolean);
    if (kind === undefined || kind === "heat") return [text];
    const plotTitle = kind === "gap" ? "against zero" : "on its scale";
    return [text, { title: plotTitle, kind: "plot", cell: (row) => plotOf(row[index]) }];
  });
  return (
    <Card title={capitalised(label)} hint={storedHint(length, total)}>
      <Table label={label} rows={rows} columns={drawn} pageSize={length > SHOWN_ROWS ? SHOWN_ROWS / 2 : length} />
    </Card>
  );
}

function LinkedCell({ cell, section }: { cell: RichCell; section?: string }): VNode {
  const text = <CellText cell={cell} />;
  return cell.link
    ? <ToEvidence link={{ ...cell.link, section: cell.link.section ?? section }}>{text}</ToEvidence>
    : text;
}

function CellText({ cell: { text, tone, value, plot, link } }: { cell: RichCell }): VNode {
  if (plot?.kind === "heat") return <Heat share={shareOf(value!, plot)}>{text}</Heat>;
  const name = <Name>{link?.id === undefined ? inWords(text) : text}</Name>;
  return tone ? <Badge tone={tone}>{name}</Badge> : name;
}

function plotOf({ value, plot, tone }: RichCell): ComponentChildren {
  if (plot?.kind === "bar") return <Bar value={value!} interval={plot.interval} scale={plot.scale} tone={tone} />;
  return plot?.kind === "gap" && <Gap gap={{ ...plot.interval, mean: value! }} reach={plot.reach} tone={tone} />;
}
