import type { ComponentChildren, VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { oneOf } from "../address.ts";
import type { View } from "../history.ts";
import { Search, Select } from "./controls.tsx";
import { EvidenceContext } from "./links.tsx";
import { search, type Searchable } from "./search.ts";
import { inWords } from "./words.ts";

export interface Findable<Item> extends Searchable<Item> {
  label: string;
  tagsOf(item: Item): readonly string[] | undefined;
  /** The list has its own filter for the same thing. */
  hidesTags?: boolean;
}

export interface Finder<Item> {
  found: readonly Item[];
  /** The filter bar, with the list's own controls at its end. */
  bar(controls?: ComponentChildren): VNode;
}

/** What every list of cases filters by: text, a tag, and the reason whose link led here. */
export function useFinder<Item>(view: View, items: readonly Item[], fields: Findable<Item>): Finder<Item> {
  const { find = "" } = view.filters;
  const reason = useContext(EvidenceContext).reasons[Number(view.filters.reason) - 1];
  const tags = useMemo(() => [...new Set(items.flatMap((item) => fields.tagsOf(item) ?? []))].sort(), [items]);
  const tag = oneOf(view.filters.tag, tags);
  const found = useMemo(() => {
    const named = reason?.cases?.length ? new Set(reason.cases) : undefined;
    const kept = items.filter((item) => !named || named.has(fields.namesOf(item)[0]))
      .filter((item) => tag === undefined || fields.tagsOf(item)?.includes(tag));
    return search(kept, find, fields);
  }, [items, find, tag, reason]);

  const showAll = (event: Event): void => {
    // The button is about to go, and would take the focus with it.
    (event.currentTarget as Element).closest(".card")?.querySelector("input")?.focus();
    view.filter(Object.fromEntries(Object.keys(view.filters).map((key) => [key, undefined])));
  };
  const bar = (controls?: ComponentChildren): VNode => (
    <>
      {reason && (
        <div class={`callout trail ${reason.kind === "failure" ? "bad" : "warning"}`}>
          <p>
            Evidence for: <b>{inWords(reason.text)}</b>
          </p>
          <button type="button" class="button" onClick={showAll}>Show all</button>
        </div>
      )}
      <div class="filters" data-list>
        <Search label={fields.label} value={find} onChange={(find) => view.filter({ find: find || undefined })} />
        {(tag !== undefined || (tags.length > 0 && !fields.hidesTags)) && (
          <Select
            label="Tag"
            none="all"
            options={tags}
            value={tag}
            onChange={(tag) => view.filter({ tag })}
          />
        )}
        {controls}
      </div>
    </>
  );
  return { found, bar };
}
