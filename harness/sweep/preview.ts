import { type Block, heading, left, list, note, right, table } from "../../core/base/blocks.ts";
import type { Report } from "../../core/base/report.ts";
import { count, someOf } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { verdictOf } from "../../core/base/verdict.ts";
import type { Tool } from "../../core/llm/types.ts";
import type { Schedule } from "../run/schedule.ts";

const ALL = { limit: Infinity };

/** What `--list-tools` prints. */
export function toolsReport(tools: readonly Tool[]): Report {
  return preview(count(tools.length, "tool"), { tools }, toolBlocks(tools));
}

/** What `--dry-run` prints. */
export function dryRunReport(
  { plan, toAnswer, toScore: toJudge }: Schedule,
  found: { tools: readonly Tool[]; missingKeys: string[]; unpriced: string[] },
): Report {
  const { tools, missingKeys, unpriced } = found;
  const matrix = plan.profiles.flatMap(({ name: profile, questions }) =>
    plan.models.map(({ label: model, id: model_id }) => ({
      profile,
      model,
      model_id,
      questions,
      repeats: plan.repeats,
      tasks: toAnswer.filter((task) => task.profile.name === profile && task.target.label === model).length,
    }))
  );
  const data = { tasks: toAnswer.length, to_judge: toJudge.length, judge: plan.judge, matrix, tools };
  const stored = toJudge.length > 0 ? ` and ${count(toJudge.length, "stored answer")} to judge` : "";
  const judge = plan.judge === null ? "no judge" : `judged by ${plan.judge}`;
  return preview("Dry run: no model was called", { ...data, missing_keys: missingKeys, unpriced }, [
    note(`${count(toAnswer.length, "task")} to run${stored}; ${judge}.`),
    ...table(
      [left("profile"), left("model"), left("id"), right("questions"), right("repeats"), right("tasks")],
      matrix,
      (cell) => Object.values(cell).map(String),
      ALL,
    ),
    ...tools.length > 0 ? [heading(count(tools.length, "tool")), ...toolBlocks(tools)] : [],
    heading("Keys and prices"),
    ...missingKeys.length > 0 ? list(missingKeys, String, ALL) : [note("No key is missing.", "good")],
    unpriced.length > 0
      ? note(`No price for ${unpriced.join(", ")}. Run evalsmith pricing, or add them to the pricing file.`, "warning")
      : note("Every cost will be known.", "good"),
  ]);
}

function toolBlocks(tools: readonly (Tool & { models?: string[] })[]): Block[] {
  return list(tools, ({ name, models, description = "", parameters: { properties, required } }) => {
    const args = Object.keys(isRecord(properties) ? properties : {})
      .map((arg) => Array.isArray(required) && required.includes(arg) ? arg : `${arg}?`);
    const whose = models ? ` for ${someOf(models)}` : "";
    const [firstLine] = description.trim().split("\n");
    return `${name}(${args.join(", ")})${whose}${firstLine && `: ${firstLine}`}`;
  }, ALL);
}

function preview(title: string, data: unknown, blocks: Block[]): Report {
  return {
    name: title,
    data,
    verdict: verdictOf([]),
    document: () => ({ title: "sweep", blocks: [heading(title), ...blocks] }),
    testSuites: () => [],
  };
}
