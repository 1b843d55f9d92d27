import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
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

interface DisclosureProps {
  summary: ComponentChildren;
  /** Called only once it is open, so that a closed one costs nothing. */
  children(): ComponentChildren;
}

export function Disclosure({ summary, children }: DisclosureProps): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="disclosed">{children()}</div>}
    </details>
  );
}
