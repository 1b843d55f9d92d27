// Checks see what a target really said. Files, judges and scorers see it without its secrets.
import { mapTexts } from "../../core/base/values.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import { asCheck, settle } from "../../core/scorers/grade.ts";
import type { Trial } from "../../core/trials/trial.ts";

/** A trial with no secret in it and, if it had any, the trial as it came. */
export type Answer = Trial & { raw?: Trial };

export function withoutSecrets(trial: Trial, redact: Redact): Answer {
  const json = JSON.stringify(trial);
  if (redact(json) === json) return trial;
  return { ...mapTexts(trial, redact), raw: trial };
}

const HIDDEN = "it fails on text that holds a secret, which is shown as [redacted]";

/** `shown`, with the verdicts that the text with its secrets got. A reason may quote part of a secret, so none is taken. */
export function withVerdicts(shown: Trial, real: Trial): Trial {
  if (shown.status === "infra_error" || real.status === "infra_error") return shown;
  const merged = <Part extends Pick<Trial, "checks" | "expected_calls">>(part: Part, truth: Part): Part => ({
    ...part,
    checks: part.checks!.map((check, index) => {
      const { passed } = truth.checks![index];
      return passed === check.passed || passed === null ? check : asCheck(check.type, passed ? [] : [HIDDEN]);
    }),
    expected_calls: part.expected_calls?.passed === truth.expected_calls?.passed ? part.expected_calls : {
      ...part.expected_calls!,
      passed: truth.expected_calls!.passed,
      score: truth.expected_calls!.score,
      summary: truth.expected_calls!.passed ? truth.expected_calls!.summary : `${HIDDEN}.`,
    },
  });
  const { metrics, snippets, context_recall, found_by } = real;
  return settle({
    ...merged(shown, real),
    metrics,
    snippets,
    context_recall,
    found_by,
    turns: shown.turns?.map((turn, index) => merged(turn, real.turns![index])),
    verify: shown.verify?.map((call, index) => {
      const { passed } = real.verify![index];
      return passed === call.passed ? call : { ...call, passed, reasons: passed ? [] : [HIDDEN] };
    }),
  });
}
