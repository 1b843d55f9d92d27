import { InputError } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import type { Plan } from "./plan.ts";
import { type Row, rowSchema } from "./row.ts";

/** A parsed line as a row, or an error that names `place`. */
export function checkRow(value: unknown, place: string): Row {
  if (!isRecord(value) || !("qid" in value) || typeof value.formatVersion !== "number") {
    throw new InputError(`${place}: not a row of a sweep. Name a runs_*.jsonl file that evalsmith sweep wrote.`);
  }
  if (value.formatVersion !== 1) {
    throw new InputError(`${place}: format version ${value.formatVersion} is from a later release. Upgrade evalsmith.`);
  }
  const row = value as unknown as Row;
  const field = rowSchema.safeParse(value).error?.issues[0].path[0] ?? fieldOutsidePlan(row, row.sweep);
  if (field) {
    throw new InputError(
      `${place}: "${String(field)}" is missing or damaged. Restore the line, or delete it and resume.`,
    );
  }
  return row;
}

function fieldOutsidePlan(row: Row, plan: Plan): keyof Row | undefined {
  const profile = plan.profiles.find(({ name }) => name === row.profile);
  if (!profile) return "profile";
  if (!plan.models.some(({ label }) => label === row.model)) return "model";
  // A suite's file of outputs may hold more samples of a case than were asked for.
  if (row.repeat > plan.repeats && plan.suite === undefined) return "repeat";
  if (row.question_index >= profile.questions) return "question_index";
  const scored = Object.keys(row.scores);
  if (scored.length !== profile.dimensions.length || scored.some((name) => !profile.dimensions.includes(name))) {
    return "scores";
  }
}
