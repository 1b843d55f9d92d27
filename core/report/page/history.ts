import { useLayoutEffect, useState } from "preact/hooks";
import { type Address, addressOf, type Filters, formatAddress, parseAddress, type Place } from "./address.ts";

/** Only a `link`, or an address that was loaded or typed, scrolls the page. */
type Cause = "link" | "history" | "control";

interface Entry {
  /** The entry before this one is the same report, so going back closes what is open. */
  isAboveReport: boolean;
}

/** The address is the only store of what is open and filtered, so a control cannot disagree with its data. */
let current = { address: parseAddress(location.hash), cause: "link" as Cause };
const listeners = new Set<(state: typeof current) => void>();

function show(address: Address, cause: Cause): void {
  current = { address, cause };
  for (const listener of listeners) listener(current);
}

// The browser makes an entry with no state for an address that is typed.
addEventListener("popstate", ({ state }) => show(parseAddress(location.hash), state ? "history" : "link"));

function urlOf(address: Address): URL {
  return new URL(formatAddress(address), location.href);
}

function push(address: Address, cause: Cause): void {
  history.replaceState(history.state ?? { isAboveReport: false } satisfies Entry, "");
  history.pushState({ isAboveReport: true } satisfies Entry, "", urlOf(address));
  show(address, cause);
}

function replace(address: Address): void {
  show(address, "control");
  history.replaceState(history.state ?? { isAboveReport: false } satisfies Entry, "", urlOf(address));
}

export function follow(place: Place): void {
  push(addressOf(place, current.address), "link");
}

export function clearAddress(): void {
  replace(parseAddress(""));
}

/** Makes Back close the open item, also when the report was loaded with its address. */
export function putReportBehind(): void {
  if ((history.state as Entry | null)?.isAboveReport) return;
  history.replaceState(null, "", urlOf({ ...current.address, item: [] }));
  history.pushState({ isAboveReport: true } satisfies Entry, "", urlOf(current.address));
}

export function useAddress(): typeof current {
  const [, setState] = useState(current);
  useLayoutEffect(() => {
    listeners.add(setState);
    return () => listeners.delete(setState);
  }, []);
  return current;
}

/** One view's part of the address. */
export interface View {
  name: string;
  item: readonly string[];
  filters: Filters;
  cause: Cause;
  /** A new value each time that a link leads here. */
  arrival: object | undefined;
  filter(changes: Filters): void;
  /** As a step that Back undoes. */
  open(item: readonly string[]): void;
  /** In place of the open item. */
  turnTo(item: readonly string[]): void;
}

export function useView(name: string): View {
  const { address, cause } = useAddress();
  const isHere = address.view === name;
  return {
    name,
    item: isHere ? address.item : [],
    filters: address.filters.get(name) ?? {},
    cause,
    arrival: isHere && cause === "link" ? address : undefined,
    filter(changes): void {
      const { view, item, filters } = current.address;
      const changed = new Map(filters).set(name, { ...filters.get(name), ...changes });
      replace({ view: item.length > 0 ? view : name, item, filters: changed });
    },
    open: (item) => push({ ...current.address, view: name, item }, "control"),
    turnTo: (item) => replace({ ...current.address, view: name, item }),
  };
}
