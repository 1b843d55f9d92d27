import type { VNode } from "preact";
import type { Block } from "../../../base/blocks.ts";
import { Note } from "./basics.tsx";

/** The notes among a section's blocks, so that the page words them as the other formats do. */
export function Notes({ blocks }: { blocks: readonly Block[] }): VNode {
  const notes = blocks.filter((block) => block.kind === "note");
  return <>{notes.map(({ text, tone }) => <Note key={text} tone={tone}>{text}</Note>)}</>;
}
