import { storedSweep } from "../../../../core/results/runs/stored.ts";
import { parseSetting } from "../../../../core/scores/gates/settings.ts";
import { swept } from "../../../support/sweep.ts";

const { row: real } = await swept();

export const times = (count, value) => Array(count).fill(value);
export const PASS = {};
export const FAIL = { passed: false, checks: [{ type: "contains", passed: false, reason: "no refund in it" }] };
export const call = (tool, outcome = "ok", fields = {}) => ({
  tool,
  outcome,
  seconds: 0.1,
  size: 10,
  cut: false,
  ...fields,
});
export const calls = (...made) => ({
  calls: made,
  called_any_tool: made.length > 0,
  n_tool_calls: made.length,
  n_tool_errors: made.filter(({ outcome }) => outcome !== "ok").length,
});
export const offered = (name, fields = {}) => ({
  name,
  size: 100,
  description_digest: "d",
  schema_digest: "s",
  ...fields,
});

/** A runs file. Each model has, for each question, the fields in which its row differs from one that passed. */
export function runs(answers, { profile = {}, ...plan } = {}) {
  const byModel = Array.isArray(answers) ? { a: answers } : answers;
  const [first] = Object.values(byModel);
  const sweep = {
    ...real.sweep,
    profiles: [{ ...real.sweep.profiles[0], questions: first.length, checked: true, ...profile }],
    models: Object.keys(byModel).map((label) => ({ label, id: label, digest: "" })),
    repeats: [first[0]].flat().length,
    tools: [offered("search")],
    ...plan,
  };
  const rows = Object.entries(byModel).flatMap(([model, questions]) =>
    questions.flatMap((repeats, index) =>
      [repeats].flat().map((fields, repeat) => ({
        ...real,
        model,
        qid: `q${index + 1}`,
        question_index: index,
        repeat: repeat + 1,
        passed: true,
        ...calls(call("search")),
        sweep,
        ...fields,
      }))
    )
  );
  return { kind: "text", name: "runs.jsonl", text: rows.map((row) => `${JSON.stringify(row)}\n`).join("") };
}

export function reportOn(file, { baseline, under = [], drop = [] } = {}) {
  return storedSweep([file], { baseline, failUnder: under.map(parseSetting), failOnDrop: drop.map(parseSetting) });
}

export async function summaryOf(file, flags) {
  return (await reportOn(file, flags)).data;
}
