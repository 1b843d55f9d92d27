import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../../../base/text.ts";
import { tagsOf } from "../../../input/fields.ts";
import type { Row } from "../../../results/runs/row.ts";
import { inPlanOrder } from "../../../results/runs/row_summary.ts";
import type { ProfileSummary } from "../../../results/runs/summary.ts";
import { oneOf } from "../address.ts";
import { useView } from "../history.ts";
import { Card, Name } from "../parts/basics.tsx";
import { NotHere } from "../parts/case_list.tsx";
import { Select } from "../parts/controls.tsx";
import { useFinder } from "../parts/finder.tsx";
import { sortIn } from "../parts/sort.ts";
import { type Column, Table } from "../parts/table.tsx";
import { shortened } from "../parts/words.ts";
import { Cell, valueOf } from "./cell.tsx";
import { GridKeys } from "./grid_keys.tsx";
import { ANSWERS } from "./places.ts";
import {
  failedTools,
  NO_CATEGORY,
  pathOf,
  type Question,
  questionsOf,
  rowAt,
  STATUS_FILTERS,
  tellingRepeat,
  textsOf,
} from "./questions.ts";
import { Reader } from "./reader.tsx";

/** Each has its key in the address. A row matches when the chosen value is among its own. */
const FILTERS: Record<string, { label: string; valuesOf(row: Row): string[] }> = {
  profile: { label: "Profile", valuesOf: ({ profile }) => [profile] },
  model: { label: "Model", valuesOf: ({ model }) => [model] },
  category: { label: "Category", valuesOf: ({ category }) => [category ?? NO_CATEGORY] },
  status: { label: "Status", valuesOf: (row) => STATUSES.filter((status) => STATUS_FILTERS[status](row)) },
  failedTool: { label: "Failed tool", valuesOf: failedTools },
};

const STATUSES = Object.keys(STATUS_FILTERS);
const QUESTION_COLUMN = "question";

/** The question by model grid. */
export function Answers(
  { rows: given, profiles }: { rows: readonly Row[]; profiles: readonly ProfileSummary[] },
): VNode {
  const view = useView(ANSWERS);
  const rows = useMemo(() => given.length === 0 ? [] : given.toSorted(inPlanOrder(given[0].sweep)), [given]);
  const questions = useMemo(() => questionsOf(rows), [rows]);
  const choices = useMemo(() => choicesIn(rows, profiles), [rows]);
  const chosen = Object.fromEntries(choices.map(({ key, options }) => [key, oneOf(view.filters[key], options)]));
  const { found, bar } = useFinder<Row>(view, rows, {
    label: "Find text",
    namesOf: ({ qid }) => [qid],
    textsOf,
    tagsOf,
    hidesTags: rows.every(({ tags }) => !tags?.length),
  });
  const matching = useMemo(() => {
    const active = Object.entries(chosen).filter(([, value]) => value !== undefined);
    return new Set(found.filter((row) => active.every(([key, value]) => FILTERS[key].valuesOf(row).includes(value!))));
  }, [found, JSON.stringify(chosen)]);
  const isMatch = (row: Row): boolean => matching.has(row);

  const dimensions = [...new Set(profiles.flatMap((profile) => profile.dimensions))];
  const dimension = oneOf(view.filters.dimension, dimensions);
  // A new list sorts again, which another dimension needs too.
  const shown = useMemo(
    () => questions.filter((question) => question.rows.values().some((repeats) => repeats.some(isMatch))),
    [matching, dimension],
  );
  const models = profiles[0]?.models.map(({ model }) => model).filter((one) => (chosen.model ?? one) === one) ?? [];
  const sort = sortIn(view, [QUESTION_COLUMN, ...models], QUESTION_COLUMN);
  const positions = useMemo(() => new Map(questions.map((question, index) => [question, index])), [questions]);
  const opened = view.item.length > 0 ? rowAt(questions, view.item) : undefined;

  const name = ({ first }: Question): VNode => (
    <>
      <span class="question" dir="auto">{first.question}</span>
      <small>
        <Name>{[profiles.length > 1 && first.profile, first.qid, first.category].filter(Boolean).join(" · ")}</Name>
      </small>
    </>
  );
  const modelColumn = (model: string): Column<Question> => ({
    title: model,
    sortBy: (question) => valueOf(question.rows.get(model) ?? [], dimension) ?? null,
    cell(question) {
      const repeats = question.rows.get(model);
      if (!repeats) return <span class="muted">not run</span>;
      const open = (): void => view.open(pathOf(tellingRepeat(repeats, isMatch)));
      return <Cell repeats={repeats} isMatch={repeats.some(isMatch)} dimension={dimension} onOpen={open} />;
    },
  });
  const select = (key: string, label: string, options: string[], value: string | undefined, none = "all"): VNode => (
    <Select
      key={key}
      label={label}
      none={none}
      options={options}
      value={value}
      onChange={(to) => view.filter({ [key]: to })}
    />
  );
  const [order] = sort;
  const isByName = order.by === QUESTION_COLUMN;
  const hint = isByName
    ? order.descending ? "last first" : "in the order asked"
    : `${order.descending ? "best" : "worst"} for ${shortened(order.by!)} first`;
  return (
    <Card title="Each question and model" hint={`${count(shown.length, "question")}, ${hint}; a cell opens its answer`}>
      {view.item.length > 0 && !opened && <NotHere item={view.item} />}
      {bar(
        <>
          {choices.map(({ key, options }) =>
            select(key, FILTERS[key].label, options, chosen[key])
          )}
          {dimensions.length > 1 && select("dimension", "Score", dimensions, dimension, "overall")}
        </>,
      )}
      <GridKeys>
        <Table
          label="Answers"
          rows={shown}
          pageSize={20}
          sort={sort}
          wanted={{ item: opened?.[0], arrival: view.arrival }}
          columns={[
            { title: QUESTION_COLUMN, cell: name, sortBy: (question) => positions.get(question)! },
            ...models.map(modelColumn),
          ]}
        />
      </GridKeys>
      {opened && <Reader view={view} question={opened[0]} row={opened[1]} />}
    </Card>
  );
}

/** The filters that can tell these rows apart, each with its options. */
function choicesIn(rows: readonly Row[], profiles: readonly ProfileSummary[]): { key: string; options: string[] }[] {
  const valuesIn = (key: string): string[] => [...new Set(rows.flatMap(FILTERS[key].valuesOf))];
  const choices = [
    { key: "profile", options: profiles.map(({ name }) => name) },
    { key: "model", options: profiles[0]?.models.map(({ model }) => model) ?? [] },
    { key: "category", options: valuesIn("category") },
    { key: "status", options: STATUSES },
  ].filter(({ options }) => options.length > 1);
  const tools = valuesIn("failedTool");
  return tools.length > 0 ? [...choices, { key: "failedTool", options: tools }] : choices;
}
