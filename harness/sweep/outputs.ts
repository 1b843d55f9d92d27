import { stringify } from "csv-stringify/sync";
import { basename, dirname, join } from "node:path";
import { allOrProblems } from "../../core/base/error.ts";
import { renderInPieces } from "../../core/report/formats.ts";
import type { Report } from "../../core/base/report.ts";
import { clip } from "../../core/base/text.ts";
import { writeAtomically } from "../../core/report/write.ts";
import type { Plan } from "../../core/results/runs/plan.ts";
import { overallScore, type Row } from "../../core/results/runs/row.ts";

/** Excel breaks a longer cell across rows. */
const CELL_LENGTH = 32_000;

const LEADING = ["profile", "model", "model_id", "served_model", "qid", "repeat", "category", "status"] as const;
const TRAILING = [
  "passed",
  "called_any_tool",
  "n_tool_calls",
  "n_tool_errors",
  "tools_used",
  "n_iters",
  "hit_iteration_cap",
  "latency_s",
  "in_tokens",
  "out_tokens",
  "cost_usd",
  "judge_cost_usd",
  "question",
  "answer",
  "errors",
  "tags",
] as const;

/** Writes the summary, the spreadsheet and the page beside a runs file, and gives the page's path. */
export async function writeOutputs(runsPath: string, report: Report, plan: Plan): Promise<string> {
  const stamp = basename(runsPath).replace(/^runs_|\.jsonl$/g, "");
  const files = Object.entries({
    [`scores_${stamp}.json`]: renderInPieces(report, "json"),
    [`rows_${stamp}.csv`]: spreadsheet(report.rows!(), plan),
    [`report_${stamp}.html`]: renderInPieces(report, "html"),
  }).map(([name, content]) => ({ path: join(dirname(runsPath), name), content }));
  await allOrProblems(files.map(({ path, content }) => () => writeAtomically(path, content)));
  return files.at(-1)!.path;
}

/** Takes pieces that are each some whole lines. */
async function* spreadsheet(pieces: AsyncIterable<string>, { profiles }: Plan): AsyncGenerator<string> {
  const dimensions = [...new Set(profiles.flatMap((profile) => profile.dimensions))];
  const options = { escape_formulas: true, record_delimiter: "windows", quoted_match: /[\r\n;\t]/ } as const;
  const header = [...LEADING, "score", ...dimensions.map((name) => `score_${name}`), ...TRAILING];
  // Without the mark, Excel reads the file in a legacy encoding.
  yield stringify([header], { ...options, bom: true });
  const cellsOf = (row: Row): unknown[] => [
    ...LEADING.map((field) => row[field]),
    overallScore(row),
    ...dimensions.map((name) => Object.hasOwn(row.scores, name) ? row.scores[name] : null),
    ...TRAILING.map((field) => row[field]),
  ];
  for await (const piece of pieces) {
    yield stringify(piece.trimEnd().split("\n").map((line) => cellsOf(JSON.parse(line)).map(cell)), options);
  }
}

function cell(value: unknown): unknown {
  if (value === null || value === undefined || typeof value === "number") return value;
  const text = Array.isArray(value) ? value.join(" | ") : String(value);
  // Some spreadsheets trim a cell before they look for a formula.
  return clip(text.replace(/^\s+(?=[=+@-])/, ""), CELL_LENGTH);
}
