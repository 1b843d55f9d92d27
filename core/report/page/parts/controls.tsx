import type { VNode } from "preact";
import { useState } from "preact/hooks";

interface SelectProps {
  label: string;
  options: readonly string[];
  value: string | undefined;
  onChange(value: string | undefined): void;
  /** The text of a first option that chooses nothing. */
  none?: string;
}

export function Select({ label, options, value, onChange, none }: SelectProps): VNode {
  // Options go by position, since any text, the empty one too, may be a name in the data.
  return (
    <label>
      <span>{label}</span>
      <select
        aria-label={label}
        value={value === undefined ? -1 : options.indexOf(value)}
        onChange={(event) => onChange(options[Number(event.currentTarget.value)])}
      >
        {none && <option value={-1}>{none}</option>}
        {options.map((option, index) => <option key={option} value={index}>{option}</option>)}
      </select>
    </label>
  );
}

export function Search({ label, onChange }: { label: string; onChange(pattern: RegExp | undefined): void }): VNode {
  // A pattern ignores case without making a lower-case copy of all the text it searches.
  const patternOf = (text: string): RegExp | undefined => text ? new RegExp(RegExp.escape(text), "iu") : undefined;
  return (
    <label class="search">
      <span>{label}</span>
      <input type="search" onInput={(event) => onChange(patternOf(event.currentTarget.value.trim()))} />
    </label>
  );
}

/** One page of `items`, and the buttons that turn it. Other items start again at the first page. */
export function usePages<Item>(items: readonly Item[], size: number): [page: Item[], pager: VNode | null] {
  const [position, setPosition] = useState({ items, start: 0 });
  const start = position.items === items ? position.start : 0;
  const end = Math.min(start + size, items.length);
  const turn = (by: number) => (): void => setPosition({ items, start: start + by });
  const pager = (
    <div class="pager">
      <span role="status">{start + 1}–{end} of {items.length.toLocaleString("en")}</span>
      <button type="button" disabled={start === 0} onClick={turn(-size)}>Previous</button>
      <button type="button" disabled={end === items.length} onClick={turn(size)}>Next</button>
    </div>
  );
  const empty = <p class="empty" role="status">Nothing matches.</p>;
  return [items.slice(start, end), items.length === 0 ? empty : items.length > size ? pager : null];
}
