import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Link } from "../../../base/blocks.ts";
import type { Reason } from "../../../base/verdict.ts";
import { addressOf, formatAddress, type Place } from "../address.ts";
import { follow } from "../history.ts";

export interface Evidence {
  /** Where this report shows what a link names. Nothing, if it does not. */
  placeOf(link: Link & Partial<Pick<Reason, "kind">>): Place | undefined;
  reasons: readonly Reason[];
}

export const EvidenceContext = createContext<Evidence>({ placeOf: () => undefined, reasons: [] });

interface GoProps {
  to: Place | undefined;
  class?: string;
  /** In place of following the link. */
  onFollow?(): void;
  children: ComponentChildren;
}

/** A link within the page, or just its text when there is nowhere to go. */
export function Go({ to, class: className, onFollow, children }: GoProps): VNode {
  if (!to) return <span class={className}>{children}</span>;
  const onClick = (event: MouseEvent): void => {
    const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (wantsNewTab) return;
    event.preventDefault();
    if (onFollow) onFollow();
    else follow(to);
  };
  return <a class={className} href={formatAddress(addressOf(to))} onClick={onClick}>{children}</a>;
}

export function ToEvidence({ link, children }: { link: Link; children: ComponentChildren }): VNode {
  return <Go to={useContext(EvidenceContext).placeOf(link)}>{children}</Go>;
}

/** A reason about one case leads to that case, and one about several to a list of just those. */
export function placeOfReason(index: number, { placeOf, reasons }: Evidence): Place | undefined {
  const { cases = [], ...link } = reasons[index];
  if (cases.length === 1) return placeOf({ ...link, id: cases[0] }) ?? placeOf(link);
  const place = placeOf(link);
  if (!place) return undefined;
  const isNarrowed = cases.length > 0 || link.metric !== undefined || place.filters?.status !== undefined;
  if (!isNarrowed) return place;
  return { ...place, filters: { ...place.filters, reason: String(index + 1) } };
}
