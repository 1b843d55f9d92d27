import type { ComponentChildren, VNode } from "preact";
import type { ModelSummary } from "../../../sections/sweep/model_summary.ts";
import type { ProfileSummary } from "../../../sections/sweep/summary.ts";
import { Heat } from "../parts/bars.tsx";
import { Card } from "../parts/basics.tsx";
import { Table } from "../parts/table.tsx";
import { type Measure, SCORE, shareOf } from "./measures.ts";
import { NO_CATEGORY } from "./questions.ts";

function heat(value: number | null | undefined, measure: Measure): ComponentChildren {
  return typeof value === "number" ? <Heat share={shareOf(value, measure)}>{measure.text(value)}</Heat> : "–";
}

export function Categories({ models, measure }: { models: readonly ModelSummary[]; measure: Measure }): VNode | null {
  const categories = [...new Set(models.flatMap((standing) => standing.categories.map(({ category }) => category)))];
  if (categories.every((category) => category === null)) return null;
  const entryOf = (standing: ModelSummary, category: string | null): ModelSummary["categories"][number] | undefined =>
    standing.categories.find((entry) => entry.category === category);
  const label = (category: string | null): VNode => (
    <>
      {category ?? NO_CATEGORY}{" "}
      <small>{Math.max(...models.map((one) => entryOf(one, category)?.questions ?? 0))}</small>
    </>
  );
  return (
    <Card title="By category" hint={`mean ${measure.title}, and the number of questions`}>
      <div class="matrix">
        <Table
          label="By category"
          rows={categories}
          columns={[
            { title: "category", cell: label },
            ...models.map((standing) => ({
              title: standing.model,
              kind: "figure" as const,
              cell: (category: string | null) => heat(entryOf(standing, category)?.[measure.metric], measure),
            })),
          ]}
        />
      </div>
    </Card>
  );
}

export function Dimensions({ profile: { dimensions, models } }: { profile: ProfileSummary }): VNode {
  const cell = (name: string) => ({ dimensions: { [name]: interval } }: ModelSummary): ComponentChildren =>
    interval
      ? (
        <>
          {heat(interval.mean, SCORE)} <small>{SCORE.text(interval.low)}–{SCORE.text(interval.high)}</small>
        </>
      )
      : "–";
  return (
    <Card title="By dimension" hint="mean score and 95% interval">
      <Table
        label="By dimension"
        rows={models}
        pageSize={25}
        columns={[
          { title: "model", cell: ({ model }) => model },
          ...dimensions.map((name) => ({ title: name, kind: "figure" as const, cell: cell(name) })),
        ]}
      />
    </Card>
  );
}
