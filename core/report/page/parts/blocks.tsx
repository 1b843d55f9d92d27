import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import { type RichCell, SHOWN_ROWS } from "../../../base/blocks.ts";
import type { Filled, FilledTable } from "../outline/filled.ts";
import { Bar, Gap, Heat, shareOf } from "./bars.tsx";
import { Badge, Card, Disclosure, Note } from "./basics.tsx";
import { EvidenceContext, Go } from "./links.tsx";
import { type Column, Table } from "./table.tsx";
import { capitalised, inWords, shownHint } from "./words.ts";

interface BlocksProps {
  blocks: readonly Filled[];
  /** Where a cell's link leads, unless it says otherwise. */
  section?: string;
}

/** Draws what the terminal and Markdown draw, with the plots, links and sorting that only a page can have. */
export function Blocks({ blocks, section }: BlocksProps): VNode {
  const byTitle = Map.groupBy(blocks, ({ under }) => under);
  const drawn = (title: string | undefined): VNode[] | undefined =>
    byTitle.get(title)?.map((block, index) => <OneBlock key={index} block={block} section={section} />);
  const titles = [...byTitle.keys()].filter((title) => title !== undefined);
  return (
    <>
      {drawn(undefined)}
      {titles.map((title) => <Disclosure key={title} summary={title}>{() => drawn(title)}</Disclosure>)}
    </>
  );
}

function OneBlock({ block, section }: { block: Filled; section?: string }): VNode | null {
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

function BlockTable({ block, section }: { block: FilledTable; section?: string }): VNode {
  const { columns, total, rows, rows: { length } } = block;
  const label = inWords(block.label);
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
    <Card title={capitalised(label)} hint={shownHint(length, total)}>
      <Table label={label} rows={rows} columns={drawn} pageSize={length > SHOWN_ROWS ? SHOWN_ROWS / 2 : length} />
    </Card>
  );
}

function LinkedCell({ cell, section }: { cell: RichCell; section?: string }): VNode {
  const { text, tone, value, plot, link } = cell;
  const place = useContext(EvidenceContext).placeOf({ ...link, section: link?.section ?? section });
  const words = link?.id === undefined ? inWords(text) : text;
  // A budget's scale has no upper end.
  const drawn = plot?.kind === "heat" && Number.isFinite(plot.scale[1])
    ? <Heat share={shareOf(value!, plot)}>{text}</Heat>
    : tone
    ? <Badge tone={tone}>{words}</Badge>
    : words;
  return link ? <Go to={place}>{drawn}</Go> : <>{drawn}</>;
}

function plotOf({ value, plot, tone }: RichCell): ComponentChildren {
  if (plot?.kind === "bar") return <Bar value={value!} interval={plot.interval} scale={plot.scale} tone={tone} />;
  return plot?.kind === "gap" && <Gap gap={{ ...plot.interval, mean: value! }} reach={plot.reach} tone={tone} />;
}
