import { compileCheck } from "../../core/cases/checks/list.ts";
import { checkOutput, reasonsIn } from "../../core/scorers/text.ts";
import { runSuite } from "../../harness/suite/run.ts";

/** A file's content as `[name, text]`, or else a value. */
function source(role, given) {
  const isFile = Array.isArray(given) && typeof given[0] === "string";
  return isFile ? { kind: "text", name: given[0], text: given[1] } : { kind: "value", name: role, value: given };
}

export async function evaluatePrompts(prompts, context, access) {
  return (await runSuite({ name: "test", prompts, gates: [], failOnDrop: [] }, context, access)).regression;
}

export function evaluate(golden, baseline, candidate = baseline, context = {}, access = {}) {
  return evaluatePrompts(
    {
      golden: source("golden", golden),
      baseline: source("baseline", baseline),
      candidate: source("candidate", candidate),
      judge: { enabled: false },
    },
    context,
    access,
  );
}

export async function compileChecks(checks) {
  const compiled = await Promise.all(checks.map(compileCheck));
  return (output) => reasonsIn(checkOutput(compiled, output));
}

export const wantsYes = (id) => ({ id, input: "Well?", checks: [{ type: "exact", value: "yes" }] });

/** Scores cases given as `{id: [baseline, candidate]}`. A side is a y or n for each sample, or "" for no output. */
export function score(sides) {
  const outputs = (side) =>
    Object.fromEntries(
      Object.entries(sides).filter(([, marks]) => marks[side])
        .map(([id, marks]) => [id, { samples: [...marks[side]].map((mark) => mark === "y" ? "yes" : "no") }]),
    );
  return evaluate(Object.keys(sides).map(wantsYes), outputs(0), outputs(1));
}
