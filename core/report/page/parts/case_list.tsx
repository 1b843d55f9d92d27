import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Tone } from "../../../base/verdict.ts";
import { oneOf } from "../address.ts";
import { useView, type View } from "../history.ts";
import { Badge, Name, Note } from "./basics.tsx";
import { Select } from "./controls.tsx";
import { useFinder } from "./finder.tsx";
import { usePages } from "./pages.tsx";
import type { Searchable } from "./search.ts";

export interface CaseStatus {
  label: string;
  tone?: Tone;
  /** The label of a wider status, whose filter finds these cases too. */
  within?: string;
}

interface CaseListProps<Case> extends Pick<Searchable<Case>, "textsOf"> {
  view: string;
  label: string;
  cases: readonly Case[];
  /** Most in need of attention first, which is the order of the list. */
  statuses: readonly CaseStatus[];
  statusOf(item: Case): CaseStatus;
  /** The parts of its address, the id first. */
  pathOf(item: Case): string[];
  nameOf(item: Case): string;
  gistOf(item: Case): [gist: string | undefined, extra?: ComponentChildren];
  children(item: Case): ComponentChildren;
}

const PAGE_SIZE = 15;

/** A filterable list whose cases open in place. The worst one starts open, if it is bad and no other is asked for. */
export function CaseList<Case extends { id: string; tags?: string[] }>(props: CaseListProps<Case>): VNode {
  const { label, cases, statuses, statusOf, pathOf, nameOf, gistOf, children } = props;
  const view = useView(props.view);
  const ordered = useMemo(() => {
    const byStatus = Map.groupBy(cases, statusOf);
    return statuses.flatMap((status) => byStatus.get(status) ?? []);
  }, [cases]);
  const { found, bar } = useFinder(view, ordered, {
    label: "Find a case",
    namesOf: (item) => [item.id, nameOf(item)],
    textsOf: (item) => [statusOf(item).label, ...item.tags ?? [], ...props.textsOf(item)],
    tagsOf: ({ tags }) => tags,
  });

  const has = (item: Case, status: string): boolean => [statusOf(item).label, statusOf(item).within].includes(status);
  const options = useMemo(
    () => statuses.map(({ label }) => label).filter((status) => cases.some((item) => has(item, status))),
    [cases],
  );
  const byStatus = useMemo(
    () => new Map(options.map((status) => [status, found.filter((item) => has(item, status))])),
    [found],
  );
  const status = oneOf(view.filters.status, options);

  // An id with no trial names the worst of its trials.
  const isNamed = (item: Case): boolean => view.item.every((part, index) => part === pathOf(item)[index]);
  const addressed = view.item.length > 0 ? ordered.find(isNamed) : undefined;
  const [worst] = useState(view.item.length === 0 && ordered.find((item) => statusOf(item).tone === "bad"));
  const shown = status === undefined ? found : byStatus.get(status)!;
  const [page, pager] = usePages(shown, PAGE_SIZE, { item: addressed, arrival: view.arrival });

  const entry = (item: Case): VNode => {
    const { label, tone } = statusOf(item);
    const [gist, extra] = gistOf(item);
    const path = pathOf(item);
    return (
      <Entry
        key={path.join("/")}
        view={view}
        path={path}
        isAddressed={item === addressed}
        startsOpen={item === worst}
        body={() => children(item)}
      >
        <Badge tone={tone}>{label}</Badge>
        <b>
          <Name>{nameOf(item)}</Name>
        </b>
        <span class="gist">{gist}</span>
        {extra}
      </Entry>
    );
  };
  return (
    <>
      {view.item.length > 0 && !addressed && <NotHere item={view.item} />}
      {bar(
        <Select
          label="Status"
          none="all"
          options={options}
          textOf={(option) => `${option} (${byStatus.get(option)!.length})`}
          value={status}
          onChange={(status) => view.filter({ status })}
        />,
      )}
      <ul class="cases" aria-label={label}>{page.map(entry)}</ul>
      {pager}
    </>
  );
}

/** For an address that was made for another report. */
export function NotHere({ item }: { item: readonly string[] }): VNode {
  return <Note tone="warning">The address names {item.join(" / ")}, which is not in this report.</Note>;
}

interface EntryProps {
  view: View;
  path: string[];
  isAddressed: boolean;
  startsOpen: boolean;
  body(): ComponentChildren;
  children: ComponentChildren;
}

/** Several may be open. The address names the one that was opened last, and Back closes it. */
function Entry({ view, path, isAddressed, startsOpen, body, children }: EntryProps): VNode {
  const [isOpen, setOpen] = useState(isAddressed || startsOpen);
  const wasAddressed = useRef(isAddressed);
  useLayoutEffect(() => {
    if (isAddressed) setOpen(true);
    else if (wasAddressed.current && view.cause === "history") setOpen(false);
    wasAddressed.current = isAddressed;
  }, [isAddressed]);
  const toggle = (event: Event): void => {
    event.preventDefault();
    setOpen(!isOpen);
    if (!isOpen) view.open(path);
    else if (isAddressed) view.turnTo([]);
  };
  return (
    <li>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary aria-current={isAddressed} onClick={toggle}>{children}</summary>
        {isOpen && <div class="disclosed">{body()}</div>}
      </details>
    </li>
  );
}
