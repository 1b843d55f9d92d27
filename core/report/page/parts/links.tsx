import { createContext, type RenderableProps, type VNode } from "preact";
import type { Link } from "../../../base/blocks.ts";
import type { Reason } from "../../../base/verdict.ts";
import { addressOf, formatAddress, type Place } from "../address.ts";
import { type CaseSet, failedCall } from "../../cases/model.ts";
import { FELL } from "../../cases/standing.ts";
import { follow } from "../history.ts";
import type { Outline } from "../../outline/model.ts";

interface Evidence {
  /** Where this report shows what a link or a reason names. Nothing, if it does not. */
  placeOf(link: Link): Place | undefined;
  placeOfReason(reason: Reason): Place | undefined;
  reasons: readonly Reason[];
  sets: ReadonlyMap<string, CaseSet>;
}

export const EvidenceContext = createContext<Evidence>(null!);

export function evidenceIn({ reasons, sections }: Outline, sets: Evidence["sets"]): Evidence {
  const placeOf = (link: Link): Place | undefined => {
    const { section, id, trial, metric, tag, variant: target, against, failedTool } = link;
    const key = section ?? sections.find(({ metrics }) => metrics?.some(({ name }) => name === metric))?.key;
    const view = sections.find((one) => key !== undefined && one.key === key)?.view;
    if (view === undefined) return undefined;
    if (id === undefined) {
      return { view, filters: { metric, tag, target, against, status: failedTool && failedCall(failedTool) } };
    }
    const repeat = trial === undefined ? [] : [String(trial)];
    return { view, item: [id, target ?? sets.get(key!)?.targets[0] ?? "", ...repeat], filters: { metric, against } };
  };
  const placeOfReason = (reason: Reason): Place | undefined => {
    const { section, metric, cases = [], total } = reason;
    const place = placeOf(reason);
    const set = sets.get(section!);
    if (!place || !set || cases.length === 0) return place;
    // A reason names only its first cases. The list has all that fell, and all that are weak on a metric.
    const hasFallen = total !== undefined && set.cases.some(({ id, falls }) => id === cases[0] && falls);
    if (hasFallen) return { ...place, filters: { ...place.filters, status: FELL } };
    if (metric !== undefined || (total ?? 0) > cases.length) return place;
    return { ...place, filters: { ...place.filters, reason: String(reasons.indexOf(reason) + 1) } };
  };
  return { placeOf, placeOfReason, reasons, sets };
}

/** A link within the page, or just its text when there is nowhere to go. */
export function Go({ to, class: className, children }: RenderableProps<{ to?: Place; class?: string }>): VNode {
  if (!to) return <span class={className}>{children}</span>;
  const onClick = (event: MouseEvent): void => {
    const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (wantsNewTab) return;
    event.preventDefault();
    follow(to);
  };
  return <a class={className} href={formatAddress(addressOf(to))} onClick={onClick}>{children}</a>;
}
