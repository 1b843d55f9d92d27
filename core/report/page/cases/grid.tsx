import type { VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { count } from "../../../base/text.ts";
import type { MetricInfo } from "../../../scores/table.ts";
import { type Filters, oneOf } from "../address.ts";
import type { View } from "../history.ts";
import { Card, menu, Note, shownHint } from "../parts/basics.tsx";
import { EvidenceContext } from "../parts/links.tsx";
import { type Column, sorted, Table } from "../parts/table.tsx";
import { CaseView } from "./case_view.tsx";
import { type Answer, type CaseSet, metricOf, type ShownCase } from "../../cases/model.ts";
import { PairVerdict } from "./pair_verdict.tsx";
import { search } from "./search.ts";
import { byBadness, FELL, type Line, standingOf, toneOf, valueText } from "../../cases/standing.ts";
/** Each has its key in the address. An answer matches when the chosen value is among its own. */
const FILTERS: Record<string, { label: string; valuesOf(one: ShownCase, answer: Answer): readonly string[] }> = {
  status: {
    label: "Status",
    valuesOf: ({ falls }, { target, passed, fault, statuses = [] }) => [
      ...falls?.some((fall) => fall.target === target) ? [FELL] : [],
      ...passed === null ? [] : [passed ? "passed" : "failed"],
      ...fault ? [fault.text] : [],
      ...statuses,
    ],
  },
  tag: { label: "Tag", valuesOf: ({ tags = [] }) => tags },
};

/** Every case against every target, worst first. A cell opens its answer. */
export function Grid({ set, view }: { set: CaseSet; view: View }): VNode {
  const { cases, targets, metrics } = set;
  const { filters } = view;
  const options = useMemo(() =>
    Object.entries(FILTERS).map(([key, { label, valuesOf }]) => {
      const values = new Set(cases.flatMap((one) => one.answers.flatMap((answer) => valuesOf(one, answer))));
      return { key, label, values: [...values].sort() };
    }), [set]);
  const chosen = Object.fromEntries(options.map(({ key, values }) => [key, oneOf(filters[key], values)]));
  const metric = metricOf(set, filters.metric);
  const target = oneOf(filters.target, targets);
  const reason = useContext(EvidenceContext).reasons[Number(filters.reason) - 1];
  const worstFirst = useMemo(() => {
    const named = reason?.cases && new Set(reason.cases);
    const found = search(cases.filter(({ id }) => named?.has(id) ?? true), filters.find ?? "");
    return linesOf(set, found, chosen, metric, target);
  }, [set, filters.find, reason, metric, target, JSON.stringify(chosen)]);

  const drawName = ({ one: { id, input = id }, standings, matches: [{ target }] }: Line): VNode => {
    const why = standings[targets.indexOf(target)].why();
    return (
      <>
        <span class="question" dir="auto">{input}</span>
        <small class="question">
          <b>{input === id ? "" : id}</b> {why && targets.length > 1 ? `${target}: ${why}` : why}
        </small>
      </>
    );
  };
  const drawCell = ({ one, standings, matches }: Line, position: number, index: number): VNode => {
    const { answers, value, fall, fault } = standings[index];
    if (answers.length === 0) return <span class="muted">not run</span>;
    const match = answers.find((answer) => matches.includes(answer));
    const [main = "no score", ...details] = [
      value !== undefined && valueText(value, metric),
      fault?.text ?? (!metric.isPassRate && answers.some(({ passed }) => passed === false) && "checks fail"),
      fall &&
      `${fall.metric === metric.name ? "" : fall.metric} was ${valueText(fall.before, metricOf(set, fall.metric))}`,
    ].filter(Boolean);
    // The grid is one stop for Tab.
    const isFirst = position === 0 && index === standings.findIndex(({ answers }) => answers.length > 0);
    return (
      <button
        type="button"
        class={match ? toneOf(standings[index], metric) : "unmatched"}
        aria-haspopup="dialog"
        tabIndex={isFirst ? 0 : -1}
        onClick={() => view.open([one.id, targets[index], String((match ?? answers[0]).repeat)])}
        onKeyDown={moveFocus}
      >
        <b>{main}</b> {details.map((text, index) => <span key={index}>{text}</span>)}
      </button>
    );
  };
  const columns: Column<Line>[] = [
    { title: "case", cell: drawName, sortBy: ({ position }) => position },
    ...targets.map((name, index): Column<Line> => ({
      title: targets.length > 1 ? name : metric.name,
      kind: "cell",
      sortBy: ({ standings }) => standings[index].value ?? null,
      cell: (line, position) => drawCell(line, position, index),
    })),
  ];
  const lines = useMemo(() => sorted(worstFirst, columns, filters), [worstFirst, filters.sort, filters.order]);

  const narrow = (key: string) => (value: string | undefined): void => view.filter({ [key]: value, page: undefined });
  const hints = [
    count(lines.length, "case"),
    !filters.sort && (set.pairs && set.against ? "largest difference first" : "worst first"),
    shownHint(cases.length, set.total),
  ];
  const opened = cases.find(({ id }) => id === view.item[0]);
  return (
    <Card title="Each case" hint={hints.filter(Boolean).join(", ")}>
      {view.item.length > 0 && !opened && (
        <Note tone="warning">The address names {view.item.join(" / ")}, which is not in this report.</Note>
      )}
      <div class="filters" data-list>
        <label class="search">
          <small>Find a case</small>
          <input
            type="search"
            autocomplete="off"
            placeholder={`any text, or "id" for just that one`}
            value={filters.find ?? ""}
            onInput={(event) => narrow("find")(event.currentTarget.value || undefined)}
          />
        </label>
        {options.map(({ key, label, values }) => menu(label, [undefined, ...values], chosen[key], narrow(key)))}
        {menu("Metric", metrics.map(({ name }) => name), metric.name, narrow("metric"))}
        {targets.length > 1 && menu("Target", [undefined, ...targets], target, narrow("target"))}
        {reason && menu("Reason", [undefined, reason.text], reason.text, narrow("reason"))}
      </div>
      {set.pairs && metric === metrics[0] && !chosen.status && !reason && (
        <PairVerdict set={set} lines={worstFirst} target={target} against={filters.against} />
      )}
      <div class="grid">
        <Table label="Cases" rows={lines} columns={columns} pageSize={20} state={filters} change={view.filter} />
      </div>
      {opened && <CaseView one={opened} set={set} view={view} metric={metric} lines={lines} />}
    </Card>
  );
}

/** The cases that have an answer that matches. Those that lost most against the baseline come first. */
function linesOf(
  set: CaseSet,
  cases: readonly ShownCase[],
  chosen: Filters,
  metric: MetricInfo,
  target?: string,
): Line[] {
  const active = Object.entries(chosen).filter(([, value]) => value !== undefined);
  return cases.flatMap((one, position) => {
    const standings = set.targets.map((name) => standingOf(one, name, metric));
    const isMatch = (answer: Answer): boolean =>
      answer.target === (target ?? answer.target) &&
      active.every(([key, value]) => FILTERS[key].valuesOf(one, answer).includes(value!));
    const matching = standings.filter(({ answers }) => answers.some(isMatch)).sort(byBadness);
    if (matching.length === 0) return [];
    const values = standings.map(({ value }) => value ?? 0);
    const spread = set.pairs && set.against ? Math.max(...values) - Math.min(...values) : 0;
    const matches = matching.flatMap(({ answers }) => answers.filter(isMatch));
    return { one, position, standings, matches, badness: [spread, ...matching[0].badness] };
  }).sort(byBadness);
}

/** Arrow keys, Home and End move between cells. Some have no button, as their target was not run. */
function moveFocus(event: KeyboardEvent): void {
  const cell = (event.target as Element).closest("td")!;
  const across = [...cell.closest("tr")!.cells];
  const down = [...cell.closest("tbody")!.rows].map(({ cells }) => cells[cell.cellIndex]);
  const after = (cells: Element[]): Element[] => cells.slice(cells.indexOf(cell) + 1);
  const ahead = {
    ArrowRight: after(across),
    ArrowLeft: after(across.toReversed()),
    ArrowDown: after(down),
    ArrowUp: after(down.toReversed()),
    Home: across,
    End: across.toReversed(),
  }[event.key];
  if (!ahead || event.altKey) return;
  event.preventDefault();
  const next = ahead.map((cell) => cell.querySelector("button")).find(Boolean);
  next?.focus();
  // Firefox's focus() leaves a cell under the sticky headings.
  next?.scrollIntoView({ block: "nearest" });
}
