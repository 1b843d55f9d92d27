import type { Summary } from "../../../results/runs/summary.ts";
import type { Place } from "../address.ts";
import type { Evidence } from "../parts/links.tsx";
import { CALL_FAILED, CHECKS_FAILED, NO_TOOL, SNIPPET_MISSED } from "./questions.ts";

export const ANSWERS = "answers";

/** The answers that pull a rate down. */
const BEHIND_RATE = new Map([["pass_rate", CHECKS_FAILED], ["tool_use_rate", NO_TOOL], [
  "tool_success_rate",
  CALL_FAILED,
], ["context_recall", SNIPPET_MISSED]]);

/** A link's section is a profile. It leads to one answer, or to the grid with the worst of those that it names first. */
export function sweepPlaces(summary: Pick<Summary, "profiles" | "tasks" | "gates">): Evidence["placeOf"] {
  return ({ kind, section: profile, id, trial, metric, tag, variant: model, against, failedTool }) => {
    if (kind === "problem" && profile === undefined) return unfinished(summary);
    if (profile === undefined || !summary.profiles.some(({ name }) => name === profile)) return undefined;
    if (id !== undefined) {
      const rest = model === undefined ? [] : trial === undefined ? [model] : [model, String(trial)];
      return { view: ANSWERS, item: [profile, id, ...rest], filters: { against } };
    }
    const status = BEHIND_RATE.get(metric ?? "");
    const dimension = status || metric === "score" ? undefined : metric;
    const filters = { profile, model: against === undefined ? model : undefined, tag, status, dimension, failedTool };
    return { view: ANSWERS, filters: { ...filters, sort: model, against } };
  };
}

/** A sweep's problems name no profile. Most come from the rows that an outage or the judge left without a score. */
function unfinished({ tasks, gates }: Pick<Summary, "tasks" | "gates">): Place {
  const isUnjudged = tasks.awaiting_judge > 0 || gates.some(({ error }) => error);
  const status = tasks.infra_errors > 0 ? "infra error" : isUnjudged ? "not judged" : undefined;
  return { view: ANSWERS, filters: { status } };
}
