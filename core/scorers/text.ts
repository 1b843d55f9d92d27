import { withoutEscapes, withoutOptionalEscapes } from "../base/text.ts";
import { answerOf } from "../base/thinking.ts";
import { parsedOrNothing } from "../base/values.ts";
import type { Finding } from "../cases/checks/check.ts";
import { excerpt } from "../cases/checks/excerpt.ts";
import { type CompiledCheck, whyMissing } from "../cases/checks/list.ts";
import type { CheckResult } from "../trials/trial.ts";

export const NO_ANSWER = "the model gave no answer";

/** One object serves all the passes of a type, of which there may be millions. */
const passes = new Map<string, CheckResult>();

/** Runs the checks on an output. One that a judge decides is left open. Pure; call it inside `mapGuarded`. */
export function checkOutput(checks: readonly CompiledCheck[], output: string | null): CheckResult[] {
  if (checks.length === 0) return [];
  const missing = whyMissing(output ?? undefined, checks);
  if (missing) return checks.map(({ name }) => ({ type: name, passed: false, reason: missing }));
  return checkText(checks, answerOf(output!)!);
}

/** Unlike an answer, a text may well be empty, as the listing of an emptied folder is. */
export function checkText(checks: readonly CompiledCheck[], text: string): CheckResult[] {
  // As `can\u2019t`, or across a `\n`, a phrase in JSON would slip past every check on text.
  const isEscaped = text.includes("\\") && parsedOrNothing(text) !== undefined;
  const plain = isEscaped ? withoutOptionalEscapes(text) : text;
  return checks.map((check) => {
    const part = check.extract ? check.extract.extract(plain) : plain;
    if (part === undefined || (check.extract && check.not && part.trim() === "")) {
      const describe = (): string => `extract ${check.extract!.shown} finds nothing in ${excerpt(plain, plain.length)}`;
      return resultOf(check, { holds: undefined, describe });
    }
    if (!check.test) return { type: check.name, passed: null, by_judge: true };
    const finding = check.test(part);
    const asRead = isEscaped && !finding.holds && !check.type.startsWith("json_")
      ? check.test(withoutEscapes(check.extract ? part : text))
      : undefined;
    return resultOf(check, asRead?.holds ? asRead : finding);
  });
}

export function resultOf(check: CompiledCheck, finding: Finding): CheckResult {
  if (finding.holds === !check.not) return passes.getOrInsertComputed(check.name, (type) => ({ type, passed: true }));
  return { type: check.name, passed: false, reason: `${check.name}: ${finding.describe()}` };
}

/** The distinct reasons of the checks that failed, or of those that are still open. */
export function reasonsIn(checks: readonly CheckResult[], passed: false | null = false): string[] {
  if (checks.every((check) => check.passed !== passed)) return [];
  const fallback = passed === null ? "the judge was not asked" : "failed";
  const reasons = checks.filter((check) => check.passed === passed).map(({ type, reason }) =>
    reason ?? `${type}: ${fallback}`
  );
  return [...new Set(reasons)];
}

/** Negated checks alone would pass a refusal or an apology. */
export function hasOnlyNotChecks(checks: readonly CheckResult[]): boolean {
  return checks.length > 0 && checks.every(({ type }) => type.startsWith("not "));
}
