import { useLayoutEffect, useState } from "preact/hooks";
import { type Address, type Filters, formatAddress, parseAddress } from "./address.ts";

/** The only store of what is open and filtered, so a control cannot disagree with its data. */
let address = parseAddress(location.hash);
/** Draws the page again, and then moves the focus. */
let redraw = (_moveFocus: () => void): void => {};
/** What had the focus in each entry that the reader left. An entry's state is its position here. */
const origins: HTMLElement[] = [];

addEventListener("popstate", ({ state }) => {
  const { item, filters: { against, text } } = address;
  address = parseAddress(location.hash);
  // The browser makes an entry with no state for an address that is typed.
  if (state === null) return redraw(arrive);
  // Keep the comparison settings after the case is closed.
  if (item.length > 0 && address.item.length === 0) filter({ against, text });
  redraw(() => origins[state]?.focus());
});

/** Changes the address in a new history entry, so that Back undoes it. */
export function push(changes: Partial<Address>, moveFocus = (): void => {}): void {
  history.replaceState(origins.push(document.activeElement as HTMLElement) - 1, "");
  history.pushState(-1, "");
  replace(changes, moveFocus);
}

export function replace(changes: Partial<Address>, moveFocus = (): void => {}): void {
  address = { ...address, ...changes };
  history.replaceState(history.state, "", new URL(formatAddress(address), location.href));
  redraw(moveFocus);
}

export function filter(changes: Filters): void {
  replace({ filters: { ...address.filters, ...changes } });
}

/** Scrolls to the tab that the address names, or to its cases if it narrows them. */
export function arrive(): void {
  if (!location.hash || document.querySelector("dialog")) return;
  const isNarrowed = Object.values(address.filters).some(Boolean);
  const target = isNarrowed && document.querySelector<HTMLElement>(".grid") || document.querySelector("main")!;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

/** Only `Page` may call this. An address with an unknown tab opens the first. */
export function useAddress(views: readonly string[]): Address {
  const [state, setState] = useState({ moveFocus: arrive });
  redraw = (moveFocus) => setState({ moveFocus });
  useLayoutEffect(() => state.moveFocus(), [state]);
  useLayoutEffect(() => {
    // Closing a case goes back, so a page that is loaded at one needs the report behind it.
    const { item } = address;
    if (item.length === 0 || history.state !== null) return;
    replace({ item: [] });
    push({ item });
  }, []);
  if (!views.includes(address.view)) address = { view: views[0], item: [], filters: {} };
  return address;
}
