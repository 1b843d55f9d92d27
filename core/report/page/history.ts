import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Address, addressOf, type Filters, formatAddress, parseAddress, type Place } from "./address.ts";

interface State {
  address: Address;
  /** Only a `link`, or an address that was loaded or typed, scrolls the page. */
  cause: "link" | "control";
  /** After Back: what had the focus when the reader left. */
  origin?: HTMLElement;
}

/** The address is the only store of what is open and filtered, so a control cannot disagree with its data. */
let current: State = { address: parseAddress(location.hash), cause: "link" };
const listeners = new Set<(state: State) => void>();
/** How many entries of this report lie behind the one that is shown, and the element that each was left from. */
let depth: number = history.state ?? 0;
const origins: HTMLElement[] = [];

function show(state: State): void {
  current = state;
  for (const listener of listeners) listener(current);
}

addEventListener("popstate", ({ state }) => {
  const address = parseAddress(location.hash);
  // The browser makes an entry with no state for an address that is typed.
  const origin = state !== null && state < depth ? origins[state] : undefined;
  depth = state ?? 0;
  if (state === null) return show({ address, cause: "link" });
  // How answers are compared outlasts the case that it was chosen in.
  const { view, item, filters } = current.address;
  const { against, text } = filters.get(view) ?? {};
  replace(item.length > 0 && address.item.length === 0 ? filtered(address, view, { against, text }) : address, origin);
});

function filtered(address: Address, view: string, changes: Filters): Address {
  return { ...address, filters: new Map(address.filters).set(view, { ...address.filters.get(view), ...changes }) };
}

function urlOf(address: Address): URL {
  return new URL(formatAddress(address), location.href);
}

function push(address: Address, cause: State["cause"]): void {
  origins[depth] = document.activeElement as HTMLElement;
  history.replaceState(depth, "");
  history.pushState(++depth, "", urlOf(address));
  show({ address, cause });
}

function replace(address: Address, origin?: HTMLElement): void {
  show({ address, cause: "control", origin });
  history.replaceState(depth, "", urlOf(address));
}

export function follow(place: Place): void {
  push(addressOf(place, current.address), "link");
}

export function clearAddress(): void {
  replace(parseAddress(""));
}

/** Makes Back close the open item, also when the report was loaded with its address. */
function putReportBehind(): void {
  if (depth > 0) return;
  history.replaceState(null, "", urlOf({ ...current.address, item: [] }));
  history.pushState(++depth, "", urlOf(current.address));
}

export function useAddress(): State {
  const [, setState] = useState(current);
  useLayoutEffect(() => {
    listeners.add(setState);
    return () => listeners.delete(setState);
  }, []);
  return current;
}

/** One view's part of the address. */
export interface View {
  isHere: boolean;
  item: readonly string[];
  filters: Filters;
  filter(changes: Filters): void;
  /** As a step that Back undoes. */
  open(item: readonly string[]): void;
  /** In place of the open item. */
  turnTo(item: readonly string[]): void;
}

export function useView(view: string): View {
  const { address } = useAddress();
  const isHere = address.view === view;
  return {
    isHere,
    item: isHere ? address.item : [],
    filters: address.filters.get(view) ?? {},
    filter: (changes) =>
      replace(filtered(isHere ? current.address : { ...current.address, view, item: [] }, view, changes)),
    open: (item) => push({ ...current.address, view, item }, "control"),
    turnTo: (item) => replace({ ...current.address, view, item }),
  };
}

/** For a dialog that shows the item which the address names. Closing it and going back are the same thing. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    const goBack = (): void => history.back();
    element.addEventListener("close", goBack);
    element.showModal();
    return () => {
      element.removeEventListener("close", goBack);
      // Unlike removing it, this gives the focus back.
      element.close();
    };
  }, []);
  useLayoutEffect(() => {
    putReportBehind();
    // Closing one item can go back to another, when its address was typed over that one's.
    if (!dialog.current!.open) dialog.current!.showModal();
  });
  return dialog;
}
