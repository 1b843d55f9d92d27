import type { VNode } from "preact";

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

export function Select({ label, options, textOf = String, value, onChange, none }: SelectProps): VNode {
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

/** With no `onStep` it is off. A button that is really disabled would drop the focus. */
export function StepButton({ onStep, children }: { onStep: (() => void) | undefined; children: string }): VNode {
  const onClick = ({ currentTarget }: { currentTarget: Element }): void => {
    onStep?.();
    // What comes next may differ in height, and move the button out of sight.
    requestAnimationFrame(() => currentTarget.scrollIntoView({ block: "nearest" }));
  };
  return <button type="button" class="button" aria-disabled={!onStep} onClick={onClick}>{children}</button>;
}
