import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Row } from "../../../sections/sweep/row.ts";
import type { ProfileSummary } from "../../../sections/sweep/summary.ts";
import { count } from "../../../base/text.ts";
import { Card } from "../parts/basics.tsx";
import { Search, Select } from "../parts/controls.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Cell, strengthOf } from "./cell.tsx";
import { type Filter, matches, NO_CATEGORY, type Question, questionsOf, STATUS_FILTERS } from "./questions.ts";
import { Reader } from "./reader.tsx";

/** The question by model grid. */
export function Answers({ rows, profiles }: { rows: readonly Row[]; profiles: readonly ProfileSummary[] }): VNode {
  const questions = useMemo(() => questionsOf(rows), [rows]);
  const [filter, setFilter] = useState<Filter>({});
  const [opened, setOpened] = useState<{ question: Question; model: string }>();
  const found = useMemo(
    () => questions.filter((question) => question.rows.values().some((all) => all.some((row) => matches(row, filter)))),
    [questions, filter],
  );
  const categories = useMemo(() => [...new Set(rows.map(({ category }) => category ?? NO_CATEGORY))], [rows]);
  const models = profiles[0]?.models.map(({ model }) => model) ?? [];

  const choice = (key: Exclude<keyof Filter, "search">, label: string, options: string[]): VNode | false =>
    options.length > 1 && (
      <Select
        label={label}
        none="all"
        options={options}
        value={filter[key]}
        onChange={(value) => setFilter({ ...filter, [key]: value })}
      />
    );
  const name = ({ first }: Question): VNode => (
    <>
      <span class="question" dir="auto">{first.question}</span>
      <small>{[profiles.length > 1 && first.profile, first.qid, first.category].filter(Boolean).join(" · ")}</small>
    </>
  );
  const modelColumn = (model: string): Column<Question> => ({
    title: model,
    sortBy: (question) => strengthOf(question.rows.get(model) ?? []) ?? -1,
    cell(question) {
      const repeats = question.rows.get(model);
      if (!repeats) return <span class="muted">not run</span>;
      const isMatch = repeats.some((row) => matches(row, filter));
      return <Cell repeats={repeats} isMatch={isMatch} onOpen={() => setOpened({ question, model })} />;
    },
  });
  return (
    <Card title="Each question and model" hint={`${count(found.length, "question")}; a cell opens its answer`}>
      <div class="filters">
        <Search label="Find text" onChange={(search) => setFilter({ ...filter, search })} />
        {choice("profile", "Profile", profiles.map(({ name }) => name))}
        {choice("model", "Model", models)}
        {choice("category", "Category", categories)}
        {choice("status", "Status", Object.keys(STATUS_FILTERS))}
      </div>
      <div class="matrix grid">
        <Table
          label="Answers"
          rows={found}
          pageSize={20}
          columns={[
            { title: "question", cell: name, sortBy: () => 0 },
            ...models.filter((model) => (filter.model ?? model) === model).map(modelColumn),
          ]}
        />
      </div>
      {opened && <Reader {...opened} onClose={() => setOpened(undefined)} />}
    </Card>
  );
}
