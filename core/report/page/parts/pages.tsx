import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { wholeNumber } from "./words.ts";

/** The item that the address names, whose page is turned to each time that it or `arrival` changes. */
export interface Wanted<Item> {
  item: Item | undefined;
  arrival: object | undefined;
}

/** One page of `items`, and the buttons that turn it. Other items start again at the first page. */
export function usePages<Item>(
  items: readonly Item[],
  size: number,
  wanted?: Wanted<Item>,
): [page: Item[], pager: VNode | null] {
  const last = useRef<{ items: readonly Item[]; start: number; wanted?: Wanted<Item> }>({ items, start: 0 });
  const [turns, setTurns] = useState(0);
  let start = last.current.items === items ? last.current.start : 0;
  const before = last.current.wanted;
  if (wanted?.item && (wanted.item !== before?.item || (wanted.arrival && wanted.arrival !== before.arrival))) {
    const index = items.indexOf(wanted.item);
    if (index >= 0) start = index - index % size;
  }
  last.current = { items, start, wanted };

  // Pages differ in height, which could move the button that has the focus out of sight.
  const buttons = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (turns > 0) buttons.current?.scrollIntoView({ block: "nearest" });
  }, [turns]);

  const end = Math.min(start + size, items.length);
  // A button that is really disabled would drop the focus.
  const button = (text: string, to: number): VNode => {
    const isOff = to < 0 || to >= items.length;
    const turn = (): void => {
      last.current.start = to;
      setTurns(turns + 1);
    };
    return <button type="button" aria-disabled={isOff} onClick={isOff ? undefined : turn}>{text}</button>;
  };
  const pager = (
    <div class="pager" ref={buttons}>
      <span role="status">{wholeNumber(start + 1)}–{wholeNumber(end)} of {wholeNumber(items.length)}</span>
      {button("Previous", start - size)}
      {button("Next", start + size)}
    </div>
  );
  const empty = <p class="empty" role="status">Nothing matches.</p>;
  return [items.slice(start, end), items.length === 0 ? empty : items.length > size ? pager : null];
}
