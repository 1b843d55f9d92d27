import { isRecord } from "./values.ts";
import type { Capped } from "./omitted.ts";
import { clip } from "./text.ts";

/** How much of a result is kept: the items of each list, and the characters of each text. */
export interface Room {
  items: number;
  characters: number;
}

type ListKey<Section> = {
  [Key in keyof Section]-?: NonNullable<Section[Key]> extends readonly unknown[] ? Key : never;
}[keyof Section];

type ItemOf<List> = NonNullable<List> extends readonly (infer Item)[] ? Item : never;

/** For each list that may be cut, a number that is lowest for its worst items. */
type Badness<Section> = { [Key in ListKey<Section>]?: (item: ItemOf<Section[Key]>) => number };

export const inOrder = (): number => 0;

/** Keeps the worst `items` of each longer list, worst first, and adds the rest to `omitted`. */
export function cutLists<Section extends Capped>(section: Section, items: number, ranks: Badness<Section>): Section {
  const cut: Capped & Record<string, unknown> = { ...section as Capped };
  for (const [key, rank] of Object.entries(ranks) as [string, (item: unknown) => number][]) {
    const list = cut[key] as unknown[] | undefined;
    if (!list || list.length <= items) continue;
    const ranked = Float64Array.from(list, rank);
    const last = ranked.toSorted()[items - 1];
    // Selecting first spares a sort of the whole list.
    cut[key] = [...list.keys()].filter((at) => ranked[at] <= last).sort((a, b) => ranked[a] - ranked[b])
      .slice(0, items).map((at) => list[at]);
    cut.omitted = { ...cut.omitted, [key]: (cut.omitted?.[key] ?? 0) + list.length - items };
  }
  return cut as Section;
}

export function cutText(text: string, { characters }: Room): string {
  if (text.length <= characters) return text;
  return `${clip(text, characters)} (${text.length - characters} more characters)`;
}

/** For a list that has no `omitted` count: its last line says what is left out. */
export function cutLines(lines: readonly string[], room: Room): string[] {
  const kept = lines.slice(0, fewOf(room)).map((line) => cutText(line, room));
  return kept.length < lines.length ? [...kept, `… and ${lines.length - kept.length} more.`] : kept;
}

/** How many parts of one item are kept, such as its reasons or samples. */
export function fewOf({ characters }: Room): number {
  return Math.ceil(characters / 50);
}

/** A call's arguments. One that is too long becomes the start of its JSON text. */
export function cutArguments(args: unknown, room: Room): Record<string, unknown> | undefined {
  if (!isRecord(args)) return undefined;
  const entries = Object.entries(args);
  const few = 2 * fewOf(room);
  const kept = entries.slice(0, few).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return [cutText(name, room), text.length > room.characters ? cutText(text, room) : value];
  });
  return Object.fromEntries(entries.length > few ? [...kept, ["…", `${entries.length - few} more`]] : kept);
}
