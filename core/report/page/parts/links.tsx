import { createContext, type RenderableProps, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Link } from "../../../base/blocks.ts";
import { type CaseSet, failedCall } from "../../cases/model.ts";
import type { OutlineSection } from "../../outline/model.ts";
import { type Address, formatAddress } from "../address.ts";
import { arrive, push } from "../history.ts";

export type Section = OutlineSection & { set?: CaseSet };

export const Sections = createContext<Section[]>([]);

/** A gate of a suite with one target names only its metric. */
export function useSection({ section, metric }: Link): Partial<Section> {
  const isNamed = ({ key, metrics }: Section): unknown =>
    section === undefined ? metrics?.some(({ name }) => name === metric) : key === section;
  return useContext(Sections).find(isNamed) ?? {};
}

/** A link to where this report shows something, or just its text if it does not. */
export function Go({ to, children }: RenderableProps<{ to: Link & { status?: string } }>): VNode {
  const { id, metric, tag, variant: target, against, failedTool } = to;
  const { view } = useSection(to);
  if (view === undefined) return <>{children}</>;
  const status = failedTool ? failedCall(failedTool) : to.status;
  const address = id === undefined
    ? { view, item: [], filters: { metric, tag, target, against, status } }
    : { view, item: [id, target ?? ""], filters: { metric, against } };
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
