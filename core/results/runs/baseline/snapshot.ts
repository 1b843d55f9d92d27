import * as z from "zod";
import { storedDefinition } from "../../../cases/schema.ts";
import { type PlannedProfile, planSchema } from "../plan.ts";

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

/** All that a comparison needs of one sweep. */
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
export type Columns = z.infer<typeof columns>;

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

/** For each of today's questions, its position in the baseline and whether it is the same there. */
export function matchesOf(
  before: ProfileSnapshot,
  now: ProfileSnapshot,
): ({ position: number; isSame: boolean } | undefined)[] {
  const positions = new Map(before.questions.map(({ id }, position) => [id, position]));
  return now.questions.map(({ id, digest }) => {
    const position = positions.get(id);
    return position === undefined ? undefined : { position, isSame: before.questions[position].digest === digest };
  });
}
