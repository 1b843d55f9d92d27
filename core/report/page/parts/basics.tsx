import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";
import { shortened } from "./words.ts";

/** A name from the data. A long one is shortened in the middle, and is whole in its tooltip. */
export function Name({ children: name }: { children: string }): VNode {
  const short = shortened(name);
  return short === name ? <>{name}</> : <span title={name}>{short}</span>;
}

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

/** Null is neither: the check or gate could not be decided. */
export function Status({ passed }: { passed: boolean | null }): VNode {
  if (passed === null) return <Badge tone="warning">undecided</Badge>;
  return <Badge tone={passed ? "good" : "bad"}>{passed ? "✓ pass" : "✕ fail"}</Badge>;
}

export function Note({ tone, children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <p class={tone ? `callout ${tone}` : "muted"}>{children}</p>;
}

export function Card({ title, hint, children }: { title: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    <div class="card">
      <div class="card-head">
        <h3 tabIndex={-1}>{title}</h3>
        {hint && <p class="muted">{hint}</p>}
      </div>
      {children}
    </div>
  );
}

export type Figure = readonly [label: string, value: ComponentChildren, detail?: string];

/** A row of headline figures. */
export function Figures({ figures }: { figures: readonly (Figure | false | undefined)[] }): VNode {
  return (
    <dl class="figures">
      {figures.filter((fact) => !!fact).map(([label, value, detail]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value} {detail && <small>{detail}</small>}</dd>
        </div>
      ))}
    </dl>
  );
}

interface DisclosureProps {
  summary: ComponentChildren;
  class?: string;
  /** Called only once it is open, so that a closed one costs nothing. */
  children(): ComponentChildren;
}

export function Disclosure({ summary, class: className, children }: DisclosureProps): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={className} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="disclosed">{children()}</div>}
    </details>
  );
}
