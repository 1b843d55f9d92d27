import type { VNode } from "preact";
import { shortened } from "./words.ts";

interface SelectProps {
  label: string;
  options: readonly string[];
  /** What an option reads as, if not as itself. */
  textOf?(option: string): string;
  value: string | undefined;
  onChange(value: string | undefined): void;
  /** The text of a first option that chooses nothing. */
  none?: string;
}

export function Select({ label, options, textOf = shortened, value, onChange, none }: SelectProps): VNode {
  // Options go by position, since any text, the empty one too, may be a name in the data.
  // With autocomplete on, Back would restore a choice without telling the page.
  return (
    <label>
      <span>{label}</span>
      <select
        aria-label={label}
        autocomplete="off"
        value={value === undefined ? -1 : options.indexOf(value)}
        onChange={(event) => onChange(options[Number(event.currentTarget.value)])}
      >
        {none && <option value={-1}>{none}</option>}
        {options.map((option, index) => <option key={option} value={index}>{textOf(option)}</option>)}
      </select>
    </label>
  );
}

export function Search(
  { label, value, onChange }: { label: string; value: string; onChange(text: string): void },
): VNode {
  return (
    <label class="search">
      <span>{label}</span>
      <input
        type="search"
        autocomplete="off"
        placeholder={`any text, or "id" for just that one`}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function Switch(
  { label, isOn, onChange }: { label: string; isOn: boolean; onChange(isOn: boolean): void },
): VNode {
  return (
    <label class="switch">
      <input type="checkbox" autocomplete="off" checked={isOn} onChange={() => onChange(!isOn)} /> {label}
    </label>
  );
}
