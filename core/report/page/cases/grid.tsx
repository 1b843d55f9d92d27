import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count, shortName } from "../../../base/text.ts";
import { type CaseSet, metricOf } from "../../cases/model.ts";
import { toneOf, valueText } from "../../cases/standing.ts";
import { type Address, oneOf } from "../address.ts";
import { filter, push } from "../history.ts";
import { cardTitle, menu, note } from "../parts/basics.tsx";
import { type Column, sorted, Table } from "../parts/table.tsx";
import { CaseView } from "./case_view.tsx";
import { type Line, linesOf, pairVerdict, statusesOf } from "./lines.ts";

/** Every case against every target, worst first. A cell opens its answer. */
export function Grid({ set, address }: { set: CaseSet; address: Address }): VNode {
  const { cases, targets, metrics } = set;
  const { item, filters, filters: { find, against, sort, order } } = address;
  const [statuses, tags] = useMemo(() =>
    [
      cases.flatMap((one) => one.answers.flatMap((answer) => statusesOf(one, answer))),
      cases.flatMap(({ tags = [] }) => tags),
    ].map((values) => [...new Set(values)].sort()), []);
  const metric = metricOf(set, filters.metric);
  const status = oneOf(filters.status, statuses);
  const tag = oneOf(filters.tag, tags);
  const target = oneOf(filters.target, targets);
  const found = useMemo(() => linesOf(set, metric, { find, status, tag, target }), [metric, find, status, tag, target]);
  // A status picks cases by their outcome, which would bias the test.
  const verdict = useMemo(
    () => metric === metrics[0] && !status && pairVerdict(set, found, { target, against }),
    [found, against],
  );

  const drawName = ({ one: { id, input = id }, standings, matches: [{ target }] }: Line): VNode => {
    const why = standings[targets.indexOf(target)].why();
    return (
      <div class="opener" onClick={(event) => openCell(event.currentTarget, targets.indexOf(target))}>
        <span class="question" dir="auto">{input}</span>
        <small class="question">
          <b>{input === id ? "" : id}</b> {why && targets.length > 1 ? `${shortName(target, targets)}: ${why}` : why}
        </small>
      </div>
    );
  };
  const drawCell = ({ one, standings, matches }: Line, position: number, index: number): VNode => {
    const { answers, value, fall, fault } = standings[index];
    if (answers.length === 0) return <span class="muted">not run</span>;
    const match = answers.find((answer) => matches.includes(answer));
    const [main = "no score", ...details] = [
      value !== undefined && valueText(value, metric),
      fault?.text ?? (!metric.isPassRate && answers.some(({ passed }) => passed === false) && "checks fail"),
      fall && (fall.metric === metric.name ? `was ${valueText(fall.before, metric)}` : `${fall.metric} fell`),
    ].filter(Boolean);
    // The grid is one stop for Tab.
    const isFirst = position === 0 && index === standings.findIndex(({ answers }) => answers.length > 0);
    return (
      <button
        type="button"
        class={match ? toneOf(standings[index], metric) : "unmatched"}
        aria-haspopup="dialog"
        tabIndex={isFirst ? 0 : -1}
        onClick={() => push({ item: [one.id, targets[index], String((match ?? answers[0]).repeat)] })}
        onKeyDown={moveFocus}
      >
        <b>{main}</b> <span>{details.join(", ")}</span>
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
  const lines = useMemo(() => sorted(found, columns, filters), [found, sort, order]);

  const narrow = (key: string) => (value: string | undefined): void => filter({ [key]: value, page: undefined });
  const opened = cases.find(({ id }) => id === item[0]);
  return (
    <div class="card grid" tabIndex={-1}>
      {cardTitle(
        count(lines.length, "case"),
        !sort && (set.pairs && set.against ? "largest gap first" : "worst first"),
      )}
      {item.length > 0 && !opened && note(`The address names ${item[0]}, which is not in this report.`, "warning")}
      <div class="filters">
        <label class="search">
          <small>Find a case</small>
          <input
            type="search"
            autocomplete="off"
            placeholder={`any text, or "id" for just that one`}
            value={find ?? ""}
            onInput={(event) => narrow("find")(event.currentTarget.value || undefined)}
          />
        </label>
        {menu("Status", [undefined, ...statuses], status, narrow("status"))}
        {menu("Tag", [undefined, ...tags], tag, narrow("tag"))}
        {menu("Metric", metrics.map(({ name }) => name), metric.name, narrow("metric"))}
        {targets.length > 1 && menu("Target", [undefined, ...targets], target, narrow("target"))}
      </div>
      {verdict && <p class="callout" role="status">{verdict}</p>}
      <Table
        label="Cases"
        rows={lines}
        lacking={set.total - cases.length}
        columns={columns}
        state={filters}
        change={filter}
      />
      {opened && <CaseView one={opened} set={set} address={address} lines={lines} />}
    </div>
  );
}

/** A question opens its worst cell, which takes the focus so that Back returns there. */
function openCell(question: Element, index: number): void {
  const button = question.closest("tr")!.querySelectorAll("td")[index].querySelector("button")!;
  button.focus();
  button.click();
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
