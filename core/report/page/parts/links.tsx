import { createContext, type RenderableProps, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Link } from "../../../base/blocks.ts";
import { type CaseSet, failedCall } from "../../cases/model.ts";
import type { OutlineSection } from "../../outline/model.ts";
import { type Address, formatAddress } from "../address.ts";
import { arrive, push } from "../history.ts";

export const Evidence = createContext<{ sections: OutlineSection[]; sets: Map<string, CaseSet> }>(null!);

/** A link to where this report shows something, or just its text if it does not. */
export function Go({ to, children }: RenderableProps<{ to: Link & { status?: string } }>): VNode {
  const { section, id, trial, metric, tag, variant: target, against, failedTool } = to;
  // The first release's results name only the metric.
  const { view } =
    useContext(Evidence).sections.find(({ key, metrics }) =>
      section === undefined ? metrics?.some(({ name }) => name === metric) : key === section
    ) ?? {};
  if (view === undefined) return <>{children}</>;
  const status = failedTool ? failedCall(failedTool) : to.status;
  const address = id === undefined
    ? { view, item: [], filters: { metric, tag, target, against, status } }
    : { view, item: [id, target ?? "", String(trial ?? "")], filters: { metric, against } };
  return <a {...leadingTo(address)}>{children}</a>;
}

export function leadingTo(address: Address): { href: string; onClick(event: MouseEvent): void } {
  const onClick = (event: MouseEvent): void => {
    const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (wantsNewTab) return;
    event.preventDefault();
    push(address, arrive);
  };
  return { href: formatAddress(address), onClick };
}
