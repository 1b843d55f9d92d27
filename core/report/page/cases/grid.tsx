import type { VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { count } from "../../../base/text.ts";
import { type Filters, oneOf } from "../address.ts";
import type { View } from "../history.ts";
import { Card, Note } from "../parts/basics.tsx";
import { Search, Select } from "../parts/controls.tsx";
import { EvidenceContext } from "../parts/links.tsx";
import { type Column, sorted, Table } from "../parts/table.tsx";
import { inWords, shownHint } from "../parts/words.ts";
import { CaseView } from "./case_view.tsx";
import { GridKeys } from "./grid_keys.tsx";
import type { Answer, CaseSet, ShownCase } from "./model.ts";
import { PairVerdict } from "./pair_verdict.tsx";
import { search } from "./search.ts";
import {
  byBadness,
  isPassRate,
  type Line,
  type Standing,
  standingOf,
  statusesOf,
  toneOf,
  valueText,
  whyOf,
} from "./standing.ts";

/** Each has its key in the address. An answer matches when the chosen value is among its own. */
const FILTERS: Record<string, { label: string; valuesOf(one: ShownCase, answer: Answer): readonly string[] }> = {
  status: { label: "Status", valuesOf: statusesOf },
  tag: { label: "Tag", valuesOf: ({ tags = [] }) => tags },
  failedTool: { label: "Failed tool", valuesOf: (_, { failedTools = [] }) => failedTools },
};

/** Every case against every target, worst first. A cell opens its answer. */
export function Grid({ set, view }: { set: CaseSet; view: View }): VNode {
  const { cases, targets, metrics } = set;
  const { filters } = view;
  const options = useMemo(() => optionsIn(cases), [set]);
  const chosen = Object.fromEntries([...options].map(([key, values]) => [key, oneOf(filters[key], values)]));
  const metric = oneOf(filters.metric, metrics) ?? metrics[0];
  const target = oneOf(filters.target, targets);
  const reason = useContext(EvidenceContext).reasons[Number(filters.reason) - 1];
  const found = useMemo(() => {
    const named = reason?.cases && new Set(reason.cases);
    return search(cases.filter(({ id }) => named?.has(id) ?? true), filters.find ?? "");
  }, [set, filters.find, reason]);
  const worstFirst = useMemo(
    () => linesOf(set, found, chosen, metric, target),
    [found, metric, target, JSON.stringify(chosen)],
  );

  const targetColumn = (name: string, index: number): Column<Line> => ({
    title: targets.length > 1 ? name : inWords(metric),
    kind: "cell",
    sortBy: ({ standings }) => standings[index].value ?? null,
    cell({ one, standings: { [index]: standing }, matches }) {
      if (standing.answers.length === 0) return <span class="muted">not run</span>;
      const match = standing.answers.find((answer) => matches.includes(answer));
      const open = (): void => view.open([one.id, name, String((match ?? standing.answers[0]).repeat)]);
      return <Cell standing={standing} metric={metric} set={set} isMatch={match !== undefined} onOpen={open} />;
    },
  });
  const name = ({ one, standings, matches }: Line): VNode => {
    const why = whyOf(standings[targets.indexOf(matches[0].target)], metric);
    return (
      <>
        <span class="question" dir="auto">{one.input ?? one.id}</span>
        <small class="question">
          <b>{one.input === undefined || one.input === one.id ? "" : one.id}</b>{" "}
          {why && targets.length > 1 ? `${matches[0].target}: ${why}` : why}
        </small>
      </>
    );
  };
  const columns = [
    { title: "case", cell: name, sortBy: ({ position }: Line) => position },
    ...targets.map(targetColumn),
  ];
  const lines = useMemo(() => sorted(worstFirst, columns, filters), [worstFirst, filters.sort, filters.order]);

  const narrow = (changes: Filters): void => view.filter({ ...changes, page: undefined });
  const select = (key: string, label: string, values: string[], value?: string, none?: string): VNode => (
    <Select
      key={key}
      label={label}
      none={none}
      options={values}
      textOf={key === "metric" ? inWords : undefined}
      value={value}
      onChange={(to) => narrow({ [key]: to })}
    />
  );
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
        <Search
          label="Find a case"
          value={filters.find ?? ""}
          onChange={(find) => narrow({ find: find || undefined })}
        />
        {[...options].map(([key, values]) => select(key, FILTERS[key].label, values, chosen[key], "all"))}
        {metrics.length > 1 && select("metric", "Metric", metrics, metric)}
        {targets.length > 1 && select("target", "Target", targets, target, "all")}
        {reason && select("reason", "Reason", [reason.text], reason.text, "all")}
      </div>
      {set.pairs && !chosen.status && !chosen.failedTool && !reason && (
        <PairVerdict set={set} lines={worstFirst} metric={metric} target={target} against={filters.against} />
      )}
      <GridKeys>
        <Table label="Cases" rows={lines} columns={columns} pageSize={20} state={[filters, view.filter]} />
      </GridKeys>
      {opened && <CaseView one={opened} set={set} view={view} metric={metric} lines={lines} />}
    </Card>
  );
}

/** The filters that have something to choose. */
function optionsIn(cases: readonly ShownCase[]): Map<string, string[]> {
  const options = Object.entries(FILTERS).map(([key, { valuesOf }]) => {
    const values = new Set(cases.flatMap((one) => one.answers.flatMap((answer) => valuesOf(one, answer))));
    return [key, [...values].sort()] as [string, string[]];
  });
  return new Map(options.filter(([, values]) => values.length > 0));
}

/** The cases that have an answer that matches. Those that lost most against the baseline come first. */
function linesOf(set: CaseSet, cases: readonly ShownCase[], chosen: Filters, metric: string, target?: string): Line[] {
  const active = Object.entries(chosen).filter(([, value]) => value !== undefined);
  const lines = cases.flatMap((one, position) => {
    const standings = set.targets.map((name) => standingOf(one, name, metric));
    const isMatch = (answer: Answer): boolean =>
      answer.target === (target ?? answer.target) &&
      active.every(([key, value]) => FILTERS[key].valuesOf(one, answer).includes(value!));
    const matching = standings.filter(({ answers }) => answers.some(isMatch))
      .sort((a, b) => byBadness(a.badness, b.badness));
    if (matching.length === 0) return [];
    const values = standings.map(({ value }) => value ?? 0);
    const spread = set.pairs && set.against ? Math.max(...values) - Math.min(...values) : 0;
    const matches = matching.flatMap(({ answers }) => answers.filter(isMatch));
    return { one, position, standings, matches, badness: [spread, ...matching[0].badness] };
  });
  return lines.sort((a, b) => byBadness(a.badness, b.badness));
}

interface CellProps {
  standing: Standing;
  metric: string;
  set: CaseSet;
  /** False when only other targets' answers match the filters. */
  isMatch: boolean;
  onOpen(): void;
}

function Cell({ standing, metric, set, isMatch, onOpen }: CellProps): VNode {
  const { answers, value, fall } = standing;
  const hasFailed = !isPassRate(metric) && answers.some(({ passed }) => passed === false);
  const [main = "no score", ...details] = [
    value !== undefined && valueText(value, metric, set),
    answers.find(({ fault }) => fault)?.fault?.text ?? (hasFailed && "checks fail"),
    fall && `${fall.metric === metric ? "" : inWords(fall.metric)} was ${valueText(fall.before, fall.metric, set)}`,
  ].filter(Boolean);
  const tone = isMatch ? toneOf(standing, metric, set) ?? "" : "unmatched";
  return (
    <button type="button" class={tone} aria-haspopup="dialog" tabIndex={-1} onClick={onOpen}>
      <b>{main}</b> {details.map((text, index) => <span key={index}>{text}</span>)}
    </button>
  );
}
