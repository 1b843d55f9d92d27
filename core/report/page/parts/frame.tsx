import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { STAMPS, type Verdict } from "../../../base/verdict.ts";
import type { Status } from "../../../base/verdict.ts";

export interface PageSection {
  title: string;
  body: VNode;
  /** Marks the section in the navigation as one that needs a look. */
  failing?: boolean;
}

interface FrameProps {
  name: string;
  verdict: Verdict;
  /** In place of the status's own. */
  stamp?: typeof STAMPS[Status];
  /** Shown with the verdict, before the sections. */
  children?: ComponentChildren;
  sections: readonly (PageSection | undefined)[];
}

const SHOWN_REASONS = 6;

/** Every report's outline: the verdict and its reasons, then the evidence. */
export function Frame({ name, verdict, stamp = STAMPS[verdict.status], children, sections }: FrameProps): VNode {
  useEffect(() => void (document.title = `${stamp.label}: ${name} · evalsmith`), [name, stamp.label]);
  const present = sections.filter((section) => section !== undefined);
  const more = verdict.reasons.length - SHOWN_REASONS;
  return (
    <>
      <header>
        <div class={`verdict ${stamp.tone ?? "neutral"}`}>
          <p class="stamp">{stamp.label}</p>
          <div>
            <h1>{name}</h1>
            <ul class="reasons">
              {verdict.reasons.slice(0, SHOWN_REASONS).map(({ text }) => <li key={text}>{text}</li>)}
              {more > 0 && <li>… and {more} more.</li>}
            </ul>
          </div>
          <p class="brand">evalsmith</p>
        </div>
        {children}
      </header>
      {present.length > 1 && (
        <nav aria-label="Sections">
          {present.map(({ title, failing }, index) => (
            <a key={title} href={`#section-${index + 1}`}>
              {title}
              {failing && <span class="alert-dot" role="img" aria-label="has failures" />}
            </a>
          ))}
        </nav>
      )}
      <main>
        {present.map(({ title, body }, index) => (
          <section key={title} id={`section-${index + 1}`} aria-label={title}>
            <h2>{title}</h2>
            {body}
          </section>
        ))}
      </main>
    </>
  );
}
