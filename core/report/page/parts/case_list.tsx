import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";
import { Badge, Disclosure } from "./basics.tsx";
import { Search, Select, usePages } from "./controls.tsx";

export interface CaseStatus {
  label: string;
  tone?: Tone;
}

interface CaseListProps<Case> {
  label: string;
  cases: readonly Case[];
  /** Most in need of attention first, which is the order of the list. */
  statuses: readonly CaseStatus[];
  statusOf(item: Case): CaseStatus;
  /** What a search looks through. */
  textsOf(item: Case): (string | undefined)[];
  headOf(item: Case): [name: string, gist: string | undefined, extra?: ComponentChildren];
  children(item: Case): ComponentChildren;
}

/** A filterable list whose cases open in place. The worst one starts open, if it is bad. */
export function CaseList<Case>(props: CaseListProps<Case>): VNode {
  const { label, cases, statuses, statusOf, textsOf, headOf, children } = props;
  const [chosen, setChosen] = useState<string>();
  const [search, setSearch] = useState<RegExp>();
  const groups = useMemo(() => {
    const byStatus = Map.groupBy(cases.keys(), (index) => statusOf(cases[index]));
    return statuses.filter((status) => byStatus.has(status)).map((status) => {
      const members = byStatus.get(status)!;
      return { name: `${status.label} (${members.length})`, members };
    });
  }, [cases]);
  const found = useMemo(() =>
    groups.filter(({ name }) => (chosen ?? name) === name).flatMap(({ members }) => members)
      .filter((index) => !search || textsOf(cases[index]).some((text) => text && search.test(text))), [
    groups,
    chosen,
    search,
  ]);
  const [page, pager] = usePages(found, 15);
  const entry = (index: number): VNode => {
    const status = statusOf(cases[index]);
    const [name, gist, extra] = headOf(cases[index]);
    const summary = (
      <>
        <Badge tone={status.tone}>{status.label}</Badge>
        <b>{name}</b>
        <span class="gist">{gist}</span>
        {extra}
      </>
    );
    return (
      <li key={index}>
        <Disclosure summary={summary} open={index === groups[0].members[0] && status.tone === "bad"}>
          {() => children(cases[index])}
        </Disclosure>
      </li>
    );
  };
  return (
    <>
      <div class="filters">
        <Search label="Find a case" onChange={setSearch} />
        <Select
          label="Status"
          none="all"
          options={groups.map(({ name }) => name)}
          value={chosen}
          onChange={setChosen}
        />
      </div>
      <ul class="cases" aria-label={label}>{page.map(entry)}</ul>
      {pager}
    </>
  );
}
