import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { useState } from "preact/hooks";
import { wholeNumber } from "../../../base/text.ts";
import type { Tone } from "../../../base/verdict.ts";

export function Badge({ tone, children }: RenderableProps<{ tone?: Tone }>): VNode {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

export function Note({ tone, children }: RenderableProps<{ tone?: Tone }>): VNode {
  return <p class={tone ? `callout ${tone}` : "muted"}>{children}</p>;
}

export function Card({ title, hint, children }: RenderableProps<{ title: string; hint?: string }>): VNode {
  return (
    <div class="card">
      <div class="row">
        <h3 tabIndex={-1}>{title}</h3>
        <p class="muted">{hint}</p>
      </div>
      {children}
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

/** A menu, unless there is nothing to choose. An option's text is itself, unless `texts` has another. */
export function menu(
  label: string,
  options: readonly (string | undefined)[],
  value: string | undefined,
  onChange: (value: string | undefined) => void,
  texts = options.map((option) => option ?? "all"),
): VNode | false {
  // Options go by position, since any text, the empty one too, may be a name in the data.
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
        {texts.map((text, index) => <option key={index} value={index}>{text}</option>)}
      </select>
    </label>
  );
}

/** With no `onStep` it is off. A button that is really disabled would drop the focus. */
export function stepButton(text: string, onStep: (() => void) | undefined): VNode {
  const onClick = ({ currentTarget }: { currentTarget: Element }): void => {
    onStep?.();
    // What comes next may differ in height, and move the button out of sight.
    requestAnimationFrame(() => currentTarget.scrollIntoView({ block: "nearest" }));
  };
  return <button type="button" class="button" aria-disabled={!onStep} onClick={onClick}>{text}</button>;
}

/** For a list that may have been cut short. */
export function shownHint(shown: number, total: number): string | undefined {
  return total > shown ? `only ${wholeNumber(shown)} of ${wholeNumber(total)} are here` : undefined;
}
