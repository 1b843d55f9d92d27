import type { VNode } from "preact";
import type { ModelSummary } from "../../../sections/sweep/model_summary.ts";
import type { ProfileSummary } from "../../../sections/sweep/summary.ts";
import { dollars } from "../../../sections/sweep/text.ts";
import { Bar } from "../parts/bars.tsx";
import { Badge } from "../parts/basics.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { type Measure, PASS_RATE, SCORE, seconds, wholeNumber } from "./measures.ts";

export function Leaderboard({ profile, measure }: { profile: ProfileSummary; measure: Measure | undefined }): VNode {
  const { models, verdict } = profile;
  /** A column that is left out when no model has a value for it. */
  const known = (
    title: string,
    value: (standing: ModelSummary) => number | null | undefined,
    text: (value: number, standing: ModelSummary) => string,
  ): Column<ModelSummary> | false =>
    models.some((standing) => typeof value(standing) === "number") && {
      title,
      kind: "figure",
      sortBy: (standing) => value(standing) ?? -1,
      cell: (standing) => typeof value(standing) === "number" ? text(value(standing)!, standing) : "–",
    };
  const name = (standing: ModelSummary): VNode => (
    <>
      <span class="rank">{models.indexOf(standing) + 1}</span>
      <span title={standing.model_id}>{standing.model}</span> {standing.model === verdict?.winner
        ? <Badge tone="good">winner</Badge>
        : standing.model === verdict?.cheapest_not_worse && <Badge>cheapest not worse</Badge>}
    </>
  );
  const counted = measure === SCORE ? "judged" : "answered";
  return (
    <Table
      label={`Leaderboard of ${profile.name}`}
      rows={models}
      pageSize={25}
      columns={[
        { title: "model", cell: name, sortBy: (standing) => models.indexOf(standing) },
        ...measure ? rankingColumns(measure, verdict?.winner) : [],
        known("cost", ({ cost_usd }) => cost_usd, dollars),
        measure !== PASS_RATE && known("pass rate", ({ pass_rate }) => pass_rate?.mean, PASS_RATE.text),
        known("tool use", ({ tool_use_rate }) => tool_use_rate, PASS_RATE.text),
        known(counted, (standing) => standing[counted], (value, { planned }) => `${value}/${planned}`),
        known("p50", ({ latency_p50_s }) => latency_p50_s, seconds),
        known("p95", ({ latency_p95_s }) => latency_p95_s, seconds),
        known("tokens", tokensOf, wholeNumber),
      ]}
    />
  );
}

function tokensOf({ in_tokens, out_tokens }: ModelSummary): number | null {
  return in_tokens === null || out_tokens === null ? null : in_tokens + out_tokens;
}

function rankingColumns({ metric, title, scale, text }: Measure, winner?: string | null): Column<ModelSummary>[] {
  return [
    {
      title,
      kind: "figure",
      cell: ({ [metric]: interval }) =>
        interval
          ? (
            <>
              <b>{text(interval.mean)}</b> <small>{text(interval.low)}–{text(interval.high)}</small>
            </>
          )
          : "–",
    },
    {
      title: "with 95% interval",
      kind: "plot",
      cell: ({ [metric]: interval, model }) =>
        interval && (
          <Bar value={interval.mean} interval={interval} scale={scale} tone={model === winner ? "good" : undefined} />
        ),
    },
  ];
}
