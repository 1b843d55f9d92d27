import { InputError, quote } from "../../base/error.ts";
import { isRecord, parsedOrNothing } from "../../base/values.ts";
import { type Baseline, baselineSchema } from "./baseline/snapshot.ts";
import { type Plan, planSchema } from "./plan.ts";
import { isFinished, type Row, rowSchema, taskKey } from "./row.ts";
import { inPlanOrder, type RowSummary, summariseRow } from "./row_summary.ts";

/** One sweep's rows, reduced to what its summary needs. */
export interface Collected {
  plan: Plan;
  /** The shards that the rows come from. Empty for a sweep that was not split. */
  shards: number[];
  /** In plan order. */
  summaries: RowSummary[];
  /** What the sweep was compared with. Shards that were given different baselines have none. */
  baseline?: Baseline;
}

interface Place {
  /** The file's name, and its position among those given. */
  name: string;
  file: number;
  line: number;
}

/** Gathers the lines of runs files, compacted or not, and refuses rows that repeat or belong to another sweep. */
export class RowIndex {
  readonly #tasks = new Map<string, { summaries: RowSummary; place: Place }>();
  readonly #shards = new Set<number>();
  readonly #baselines = new Map<string, Baseline>();
  #first: { plan: Plan; settings: Record<string, string>; name: string } | undefined;
  #lastPlan = "";

  /**
   * Takes one line and gives its row, which replaces an unfinished one for the same task. A blank line gives
   * nothing, and so does a torn one: the last of a file, when no newline ends it.
   */
  add(text: string, place: Place, isUnterminated = false): Row | undefined {
    if (text.trim() === "") return undefined;
    const at = `${place.name}:${place.line}`;
    const value = parsedOrNothing(text);
    if (value === undefined && isUnterminated && this.#mayBeTorn(text, place)) return undefined;
    if (!isRecord(value) || !("qid" in value) || typeof value.formatVersion !== "number") {
      const fault = place.line > 1 && this.#first
        ? "not a row. Delete the line and resume"
        : "not a runs file. Name a runs_*.jsonl as evalsmith wrote it, with one row on each LF or CRLF line";
      throw new InputError(`${at}: ${fault}.`);
    }
    const row = checkRow(value, at);
    this.#requireSameSweep(row.sweep, place.name, at);
    const stray = fieldOutsidePlan(row, row.sweep);
    if (stray) throw damaged(stray, at);
    this.#keepBaseline(row, at);
    // By position and not by id, so that no count of rows can hide a missing one.
    const key = JSON.stringify([row.profile, row.model, row.question_index, row.repeat]);
    const earlier = this.#tasks.get(key);
    const isAmended = row.withdrawn || row.asked_again || row.as_baseline;
    if (earlier && (earlier.place.file !== place.file || (isFinished(earlier.summaries) && !isAmended))) {
      throw new InputError(
        `${at}: repeats the row of ${earlier.place.name}:${earlier.place.line} (${quote(row.model)} on ` +
          `${quote(row.qid)} in ${quote(row.profile)}). Give each shard once, and the files of one sweep only.`,
      );
    }
    this.#tasks.set(key, { summaries: summariseRow(row), place });
    return row;
  }

  /** The numbers of a file's lines that no later line replaces. */
  currentLines(file: number): Set<number> {
    return new Set(this.#tasks.values().filter(({ place }) => place.file === file).map(({ place }) => place.line));
  }

  /** `undefined` when there were no rows. */
  result(): Collected | undefined {
    if (!this.#first) return undefined;
    const { plan } = this.#first;
    const summaries = this.#tasks.values().map((task) => task.summaries).toArray().sort(inPlanOrder(plan));
    const baseline = this.#baselines.size === 1 ? [...this.#baselines.values()][0] : undefined;
    return { plan, shards: [...this.#shards], summaries, baseline };
  }

  /** A resume overwrites a torn line, so rows that end in carriage returns must not pass for one. */
  #mayBeTorn(text: string, { line }: Place): boolean {
    if (line > 1 && this.#first) return true;
    return '{"formatVersion":'.startsWith(text.slice(0, 17)) && !/\r\s*\S/.test(text);
  }

  #keepBaseline(row: Row, at: string): void {
    if (!("baseline" in row)) return;
    const { data: baseline } = baselineSchema.safeParse(row.baseline);
    if (!baseline) throw damaged("baseline", at);
    // Each shard's job may keep the same file in another folder.
    this.#baselines.set(JSON.stringify(baseline === "none" ? baseline : { ...baseline, file: "" }), baseline);
  }

  #requireSameSweep(plan: Plan, name: string, at: string): void {
    const text = JSON.stringify(plan);
    if (text === this.#lastPlan) return;
    // Every row repeats the plan, so only one that differs is validated.
    if (!planSchema.safeParse(plan).success) throw damaged("sweep", at);
    this.#lastPlan = text;
    const { shard, selection: _selection, max_cost: _cap, commit: _commit, outputs_digest: _outputs, ...rest } = plan;
    // Saying "none" changes nothing about how a task runs.
    const shared = { ...rest, isolate: plan.isolate === "task" };
    const settings = Object.fromEntries(
      Object.entries({ ...shared, shard_count: shard?.count }).map(([key, value]) => [key, JSON.stringify(value)]),
    );
    this.#first ??= { plan, settings, name };
    const first = this.#first;
    const differing = Object.keys({ ...first.settings, ...settings })
      .filter((key) => settings[key] !== first.settings[key]);
    if (differing.length > 0) {
      const what = differing.map((key) => key.replace("run_", "settings_").replace("_digest", ""));
      throw new InputError(
        `${at}: from another sweep than ${first.name}: they differ in ${what.join(", ")}. ` +
          "Merge only shards that ran with the same config and flags.",
      );
    }
    if (shard) this.#shards.add(shard.index);
  }
}

/** For files held in memory, such as those dropped on the page: their current rows, and what `summarise` takes. */
export function collectRows(files: readonly { name: string; text: string }[]): Collected & { rows: Row[] } {
  const rowIndex = new RowIndex();
  const rows = new Map<string, Row>();
  files.forEach(({ name, text }, file) => {
    const lines = text.replace(/^\uFEFF/, "").split("\n");
    lines.forEach((line, index) => {
      const row = rowIndex.add(line, { name, file, line: index + 1 }, index === lines.length - 1);
      if (row) rows.set(taskKey(row), row);
    });
  });
  const collected = rowIndex.result();
  if (!collected) throw noRows(files);
  return { ...collected, rows: [...rows.values()] };
}

export function noRows(files: readonly { name: string }[]): InputError {
  return new InputError(`${files.map(({ name }) => name).join(", ")}: no rows. Finish the sweep with --resume.`);
}

function checkRow(value: Record<string, unknown>, place: string): Row {
  if (value.formatVersion !== 1) {
    throw new InputError(`${place}: format version ${value.formatVersion} is from a later release. Upgrade evalsmith.`);
  }
  const field = rowSchema.safeParse(value).error?.issues[0].path[0];
  if (field) throw damaged(String(field), place);
  return value as Row;
}

function damaged(field: string, place: string): InputError {
  return new InputError(`${place}: "${field}" is missing or damaged. Restore the line, or delete it and resume.`);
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
