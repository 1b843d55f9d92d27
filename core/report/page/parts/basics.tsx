import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";

export function badge(text: string, tone?: Tone): VNode {
  return <span class={`badge ${tone ?? ""}`}>{text}</span>;
}

export function note(text: string, tone?: Tone): VNode {
  return <p class={tone ? `callout ${tone}` : "muted"}>{text}</p>;
}

export function cardTitle(title: string, hint?: string | false): VNode {
  return (
    <div class="row">
      <h2>{title}</h2>
      <p class="muted">{hint}</p>
    </div>
  );
}

/** Its children are drawn only once it is open, so that a closed one costs nothing. */
export function Disclosure({ summary, children }: RenderableProps<{ summary: ComponentChildren }>): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="disclosed">{children}</div>}
    </details>
  );
}

/** A menu, unless there is nothing to choose. */
export function menu<Option>(
  label: string,
  options: readonly Option[],
  value: Option,
  onChange: (value: Option) => void,
  textOf = (option: Option): string => String(option ?? "all"),
): VNode | false {
  // With autocomplete on, Back would restore a choice without telling the page.
  return options.length > 1 && (
    <label key={label}>
      <small>{label}</small>
      <select
        aria-label={label}
        autocomplete="off"
        value={options.indexOf(value)}
        onChange={(event) => onChange(options[event.currentTarget.selectedIndex])}
      >
        {options.map((option, index) => <option key={index} value={index}>{textOf(option)}</option>)}
      </select>
    </label>
  );
}

/** Without `onStep` it only looks disabled, as the `disabled` attribute would drop the focus. */
export function stepButton(text: string, onStep: (() => void) | undefined | false): VNode {
  const onClick = ({ currentTarget }: { currentTarget: Element }): void => {
    if (onStep) onStep();
    // What comes next may differ in height, and move the button out of sight.
    requestAnimationFrame(() => currentTarget.scrollIntoView({ block: "nearest" }));
  };
  return <button type="button" class="button" aria-disabled={!onStep} onClick={onClick}>{text}</button>;
}
