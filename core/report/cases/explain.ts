import { type Block, heading, left, list, note, table } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { clip } from "../../base/text.ts";
import { containsText, nfc, singleSpaced } from "../../matching/text.ts";
import type { Row } from "../../results/runs/row.ts";
import { callLabel, stepLines } from "../../scorers/calls/findings.ts";
import type { Result } from "../../suite/result.ts";
import { outlineOf } from "../outline/outline.ts";
import { caseSetOf } from "./from_result.ts";
import { type CaseSet, type Entry, metricOf, type ShownCase } from "./model.ts";
import { type Side, sidesOf, STORED, storedAnswer } from "./sides.ts";
import { standingOf } from "./standing.ts";

const TEXT_LENGTH = 2000;
const STEP_LENGTH = 400;
const MOST_LINES = 100;

/** All that is known of the case with this id, in each section that has it. */
export async function explanation(report: Report, id: string): Promise<Block[]> {
  const result = report.data as Result;
  const rows: Row[] = [];
  // Each piece holds whole lines.
  for await (const piece of report.rows?.() ?? []) {
    const lines = piece.split("\n").filter(Boolean);
    rows.push(...lines.map((line): Row => JSON.parse(line)).filter(({ qid }) => qid === id));
  }
  // A query may be named by words of its question, and the run has then found its id.
  const found = result.retrieval?.explain ?? result.comparison?.explain;
  const isNamed = (one: ShownCase): boolean =>
    one.id === id || (one.id === found && (nfc(one.id) === nfc(id) || containsText(one.input ?? "", id)));
  const sets = outlineOf(report).sections.flatMap((section) => caseSetOf(section, result, rows) ?? []);
  return sets.flatMap((set) => set.cases.filter(isNamed).flatMap((one) => caseBlocks(set, one)));
}

/** Each target's worst repeat, after the baseline's answer if the case has fallen. */
function caseBlocks(set: CaseSet, one: ShownCase): Block[] {
  const { id, input = id, notes = [] } = one;
  const metric = metricOf(set, one.falls?.[0].metric);
  const sides = set.targets.flatMap((target) => {
    const { answers, answers: [worst] } = standingOf(one, target, metric);
    if (!worst) return [];
    const stored = set.targets.length > 1 ? `${STORED} of ${target}` : STORED;
    const name = answers.length > 1 ? `${target}, the worst of ${answers.length} repeats` : target;
    return sidesOf(set, one, metric.name, worst, storedAnswer(set, one, target))
      .flatMap((side) => sideBlocks(side.answer === worst ? name : stored, side));
  });
  const texts = [...input === id ? [] : [input], ...notes];
  return [heading(clip(id, 200)), ...texts.map((text) => note(clip(text, TEXT_LENGTH))), ...sides];
}

function sideBlocks(name: string, { badges, parts }: Side): Block[] {
  const blocks = parts.flatMap(({ facts = [], title, input, output, calls, lists }) => {
    const texts = [
      facts.join(", "),
      title && `${title}: ${input}`,
      output !== undefined && `Answer: ${output ?? "none"}`,
    ];
    // A transcript shows the calls itself.
    const made = lists.some(({ kind }) => kind === "steps") ? [] : calls?.calls ?? [];
    const steps = made.map((call) => ({ name: callLabel(call), text: call.rawArgs ?? JSON.stringify(call.args) }));
    return [
      ...texts.flatMap((text) => text ? note(clip(text, TEXT_LENGTH)) : []),
      ...lists.flatMap(({ kind, title, entries }) => kind === "hits" ? hitTable(title, entries) : listOf(entries)),
      ...listOf(steps),
      ...list(calls?.steps.flatMap(stepLines) ?? [], String),
    ];
  });
  return [heading([name, ...badges.map(({ badge }) => badge)].join(" · ")), ...blocks];
}

function hitTable(title: string, hits: Entry[]): Block[] {
  return table([left(title), left(""), left("")], hits, ({ name = "", badge, tone, remark, text = "", around }) => [
    name,
    { text: [badge, remark, around?.cut && `cut at its ${around.cut}`].filter(Boolean).join(", "), tone },
    clip(around?.match ?? text, STEP_LENGTH),
  ]);
}

function listOf(entries: Entry[]): Block[] {
  return list(entries, ({ name, badge, remark, text }) => {
    const head = [badge, name, remark && `(${remark})`].filter(Boolean).join(" ");
    return text ? `${head}: ${clip(singleSpaced(text), STEP_LENGTH)}` : head;
  }, { limit: MOST_LINES });
}
