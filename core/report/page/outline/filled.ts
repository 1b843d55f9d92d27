import { type Block, rich, type RichCell, type TableBlock } from "../../../base/blocks.ts";

export type FilledTable = Omit<TableBlock, "rowAt"> & { rows: RichCell[][] };
export type Filled = (Exclude<Block, TableBlock> | FilledTable) & { under?: string };

/** Longer lists are of cases, which the grid has in full. */
const MOST_ROWS = 1000;

/** Blocks whose tables hold their rows, so that they can be written as JSON. */
export function filled(blocks: readonly Block[]): Filled[] {
  return blocks.map((block) => {
    if (block.kind !== "table") return block;
    const rows = Array.from({ length: Math.min(block.length, MOST_ROWS) }, (_, index) => block.rowAt(index).map(rich));
    return { ...block, rows };
  });
}
