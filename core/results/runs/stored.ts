import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../base/error.ts";
import { clip } from "../../base/text.ts";
import { isFolder, pathSource, type Source } from "../../input/source.ts";
import { needsBaseline } from "./baseline/compare.ts";
import { type Baseline, takeSnapshot } from "./baseline/snapshot.ts";
import { completenessOf } from "./completeness.ts";
import { type Decisions, withDecisions } from "./gates.ts";
import { type StoredSweep, sweepReport } from "./report.ts";
import { taskKey } from "./row.ts";
import { noRows, RowIndex } from "./row_index.ts";
import { currentLines, currentRows, inPieces, scanRuns } from "./runs_reader.ts";
import { rowTables } from "./scores.ts";
import { type OwnRun, summarise } from "./summary.ts";

/** A runs file keeps its baseline's answers on one line, so there is a limit to them. */
const MOST_ANSWERS = 2000;
const ANSWER_LENGTH = 1500;

/** `--baseline`: a runs file or its folder, or "none" for a first run. */
export type BaselineChoice = Source | "none";

export function baselineChoice(flag: string | undefined): BaselineChoice | undefined {
  return flag === undefined || flag === "none" ? flag : pathSource(baselinePath(flag));
}

/** A runs file's name has its time in it, so the folder that holds one may stand for it. */
export function baselinePath(flag: string): string {
  if (flag === "none" || !isFolder(pathSource(flag))) return flag;
  const names = readdirSync(flag).filter((name) => /^runs_.*\.jsonl$/.test(name));
  if (names.length === 1) return join(flag, names[0]);
  // The newest will not do: a failed sweep that wrote there would be the next one's baseline, and that would pass.
  throw new InputError(
    `${flag}: as a baseline, a folder must hold one runs_*.jsonl, and this has ${names.length}. Name the file to use.`,
  );
}

/**
 * Merges the runs files of one sweep, reading each more than once. `decisions` add to those that it ran with, and a
 * baseline replaces the one that it was compared with.
 */
export async function storedSweep(
  sources: readonly Source[],
  decisions: Decisions & { baseline?: BaselineChoice },
  ownRun?: OwnRun,
  scanned?: RowIndex,
): Promise<StoredSweep> {
  const rowIndex = scanned ?? await scanRuns(sources);
  const collected = rowIndex.result();
  if (!collected) throw noRows(sources);
  const { summaries } = collected;
  const tags = [...new Set(summaries.flatMap(({ tags }) => tags ?? []))];
  const plan = withDecisions(collected.plan, collected.plan, decisions, tags);
  const baseline = await readBaseline(decisions.baseline) ?? collected.baseline;
  if ((decisions.failOnDrop?.length || decisions.failOnRise?.length) && !baseline) {
    throw new InputError(`${needsBaseline(plan.drop_gates!)}.`);
  }
  if (decisions.baseline && typeof baseline === "object") {
    const { rescoreRows } = await import("./baseline/edits.ts");
    await rescoreRows(baseline, rowTables(collected), () => currentRows(sources, rowIndex));
  }
  const summary = summarise({ ...collected, plan, baseline }, ownRun);
  return {
    ...sweepReport(summary, summaries),
    data: summary,
    summaries,
    isResumable: !summary.complete && sources.length === 1 && !completenessOf(collected, plan.shard).complete,
    rows: () => inPieces(currentLines(sources, rowIndex)),
  };
}

export async function readBaseline(choice: BaselineChoice | undefined): Promise<Baseline | undefined> {
  if (choice === undefined || choice === "none") return choice;
  const answers = new Map<string, string | null>();
  const rowIndex = await scanRuns([choice], (row) => {
    if (row.repeat > 1 || answers.size > MOST_ANSWERS) return;
    answers.set(taskKey(row), row.answer && clip(row.answer, ANSWER_LENGTH));
  });
  const collected = rowIndex.result();
  if (!collected) throw noRows([choice]);
  const { problem } = completenessOf(collected, null);
  const snapshot = { ...takeSnapshot(collected.plan, rowTables(collected)), file: choice.name, problem };
  if (answers.size > MOST_ANSWERS) return snapshot;
  for (const { name: profile, questions, models } of snapshot.profiles) {
    for (const one of models) {
      one.answers = questions.map(({ id: qid }) =>
        answers.get(taskKey({ profile, model: one.label, qid, repeat: 1 })) ?? null
      );
    }
  }
  return snapshot;
}
