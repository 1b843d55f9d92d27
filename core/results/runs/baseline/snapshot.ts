// A sweep's scores without its rows: what a comparison needs, and what a runs file keeps of its baseline.

import * as z from "zod";
import { storedDefinition } from "../../../cases/schema.ts";
import type { GateTarget } from "../../../scores/gates/settings.ts";
import type { ScoreTable } from "../../../scores/table.ts";
import { type Plan, type PlannedProfile, planSchema } from "../plan.ts";
import { type Read, totalOver } from "../row_summary.ts";
import { columnOf, rowMetric, type RowTable, tableFrame, tooManyUnjudged } from "../scores.ts";
import { summariseTools } from "../tools.ts";

/** One value for each question. A measure that no question has is left out. */
const columns = z.array(z.object({ name: z.string(), values: z.array(z.number().nullable()) }));

const modelSnapshot = z.object({
  label: z.string(),
  rows: z.number(),
  unjudged: z.number(),
  metrics: columns,
  usage: columns,
  /** For each question that only says what must not be said, a fingerprint of the answer. */
  unguarded: z.array(z.string().nullable()).optional(),
  /** For the page: the start of each question's first answer. Left out of a large sweep. */
  answers: z.array(z.string().nullable()).optional(),
  tools: z.array(z.object({ name: z.string(), calls: z.number(), errors: z.number() })),
});

const profileSnapshot = z.object({
  name: z.string(),
  questions: z.array(z.object({
    id: z.string(),
    digest: z.string(),
    tags: z.array(z.string()).optional(),
    input: z.string().optional(),
    expectation: z.string().optional(),
    definition: storedDefinition,
  })),
  /** Present when the judge decided some checks, and so had a part in the pass rate. */
  has_votes: z.boolean().optional(),
  models: z.array(modelSnapshot),
});

const snapshot = z.object({
  file: z.string(),
  /** Why its rows cannot be relied on. */
  problem: z.string().optional(),
  plan: planSchema,
  profiles: z.array(profileSnapshot),
  wordings: z.record(z.string(), z.string()).optional(),
}).refine(({ plan, profiles }) =>
  profiles.every(({ name, questions, models }) =>
    plan.profiles.some((planned) => planned.name === name) &&
    models.every(({ metrics, usage }) =>
      [...metrics, ...usage].every(({ values }) => values.length === questions.length)
    )
  )
);

/** A runs file keeps this on its last line, so that it gives its verdict by itself. Users store it. */
export const baselineSchema = z.union([z.literal("none"), snapshot]);

export type Baseline = z.infer<typeof baselineSchema>;
export type Snapshot = z.infer<typeof snapshot>;
export type ProfileSnapshot = z.infer<typeof profileSnapshot>;
export type ModelSnapshot = z.infer<typeof modelSnapshot>;
type Columns = z.infer<typeof columns>;

export function valuesIn(stored: Columns | undefined, name: string): (number | null)[] | undefined {
  return stored?.find((column) => column.name === name)?.values;
}

export function profileIn({ profiles }: Snapshot, name: string): ProfileSnapshot | undefined {
  return profiles.find((profile) => profile.name === name);
}

export function modelIn(profile: ProfileSnapshot | undefined, label: string): ModelSnapshot | undefined {
  return profile?.models.find((model) => model.label === label);
}

export function plannedIn({ plan }: Snapshot, name: string): PlannedProfile {
  return plan.profiles.find((profile) => profile.name === name)!;
}

export const USAGE = {
  cost_usd: rowMetric("cost_usd").read,
  latency_s: (row) => row.latency_s,
  in_tokens: (row) => row.in_tokens,
  out_tokens: (row) => row.out_tokens,
} satisfies Record<string, Read>;

export function takeSnapshot(plan: Plan, tables: readonly RowTable[]): Snapshot {
  const wordings = tables.flatMap(({ rows }) => rows.map((row) => row.tool_wordings).filter(Boolean));
  return { file: "", plan, profiles: tables.map(snapshotOfProfile), wordings: Object.assign({}, ...wordings) };
}

function snapshotOfProfile(table: RowTable): ProfileSnapshot {
  const models = [...table.answers].map(([label, answers]): ModelSnapshot => {
    const own = answers.flat();
    const unguarded = table.unguardedAnswers!(label).map((answer) => answer ?? null);
    return {
      label,
      rows: own.length,
      unjudged: totalOver(own, ({ score }) => score === null),
      metrics: table.metrics.flatMap(({ name }) => storedColumn(name, table.column(label, name))),
      usage: Object.entries(USAGE).flatMap(([name, read]) => storedColumn(name, columnOf(answers, { read }))),
      unguarded: unguarded.some(Boolean) ? unguarded : undefined,
      tools: summariseTools(table.plan, [], own).filter(({ unknown }) => !unknown)
        .map(({ name, calls, errors }) => ({ name, calls, errors })),
    };
  });
  const byId = new Map(table.rows.map((row) => [row.qid, row]));
  const questions = table.cases.map(({ id, digest, input }) => {
    const { tags, definition, expectation } = byId.get(id)!;
    return { id, digest, input, tags, definition, expectation: expectation ?? undefined };
  });
  return { name: table.name, questions, has_votes: table.rows.some(({ hasVotes }) => hasVotes), models };
}

function storedColumn(name: string, values: Float64Array): Columns {
  const stored = Array.from(values, (value) => Number.isNaN(value) ? null : value);
  return stored.some((value) => value !== null) ? [{ name, values: stored }] : [];
}

/** A gated metric stays when it has lost all its values since the `baseline`, so that its gate cannot pass. */
export function tablesOfSnapshot(side: Snapshot, gates: readonly GateTarget[], baseline?: Snapshot): ScoreTable[] {
  return side.profiles.map((profile) => {
    const planned = plannedIn(side, profile.name);
    const stored = baseline && profileIn(baseline, profile.name);
    const frame = tableFrame(side.plan, planned, profile.has_votes);
    const metrics = frame.metrics.filter(({ name, appliesTo }) => {
      const isGated = gates.some(({ metric }) => metric === name);
      return isGated ? appliesTo(planned) || measures(stored, name) : measures(profile, name);
    });
    const column = (model: string, metric: string): Float64Array => {
      const values = valuesIn(modelIn(profile, model)?.metrics, metric);
      return new Float64Array(profile.questions.map((_, position) => values?.[position] ?? NaN));
    };
    return {
      ...frame,
      metrics,
      headline: metrics.some(({ name }) => name === "score") ? "score" : "pass_rate",
      cases: profile.questions,
      variants: profile.models.map(({ label }) => label),
      column,
      answerOf(model, position): object | undefined {
        const answer = modelIn(profile, model)?.answers?.[position];
        return answer ? { answer } : undefined;
      },
      unguardedAnswers: (model) => modelIn(profile, model)?.unguarded ?? [],
      doubt(model, { metric }): string | undefined {
        const { isJudged, isBudget } = rowMetric(metric, planned.dimensions);
        const { unjudged, rows } = modelIn(profile, model)!;
        if (isJudged) return tooManyUnjudged(unjudged, rows);
        return isBudget && column(model, metric).includes(NaN) ? "it is unknown for some answers" : undefined;
      },
      isRepeated: side.plan.repeats > 1,
    };
  });
}

function measures(profile: ProfileSnapshot | undefined, metric: string): boolean {
  return profile?.models.some(({ metrics }) => valuesIn(metrics, metric)) ?? false;
}
