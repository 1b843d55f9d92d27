// Every scorer that costs nothing, applied to one trial. The judge and the user's scorers fill in what it leaves open.
import { clip } from "../base/text.ts";
import { expectationsOf } from "../cases/calls/expectations.ts";
import { globTest } from "../cases/calls/names.ts";
import {
  type Case,
  checksOnlyBans,
  type Demands,
  demandsIn,
  EMPTY_TRACE,
  hasLabels,
  isOnlyScored,
  limitsCalls,
  needsContext,
  readsResults,
  type Verification,
} from "../cases/case.ts";
import { type Check, whyMissing } from "../cases/checks/list.ts";
import type { Definition } from "../cases/schema.ts";
import { compileRegex } from "../matching/regex.ts";
import { isMeasure, type Measure } from "../ranking/measure.ts";
import { digestOf } from "../stats/digest.ts";
import type { Outcome } from "../trials/checked_calls.ts";
import { contextOf, type Exchange, exchangeOf, turnsOf, uncheckedTurn } from "../trials/exchanges.ts";
import { failureIn, hasFailed, refusesArguments } from "../trials/failure.ts";
import type { CheckResult, Trial, TrialTurn, Verified } from "../trials/trial.ts";
import { checkCalls } from "./calls/check.ts";
import { labelFault, scoreRetrieval } from "./retrieval.ts";
import { checkOutput, checkText, NO_ANSWER, reasonsIn } from "./text.ts";

/** What is scored beside each case's own demands. */
export interface Grading {
  /** Absent in the sections that do not score labels. */
  measures?: readonly Measure[];
  /** The names of the user's scorers. */
  scorers?: readonly string[];
}

/** The trial with its marks. `earlier` is the attempt that it replaces. Pure; call it inside `mapGuarded`. */
export function graded(asked: Case, given: Trial, grading: Grading, earlier?: Trial): Trial {
  const { definition } = asked;
  const demands = demandsIn(asked);
  const whole = exchangeOf(given);
  const turns = asked.turns && turnsOf(given);
  const trial = { ...given };
  const fault = given.status === "infra_error" ? undefined : faultIn(asked, given);
  if (fault) {
    trial.status = "infra_error";
    trial.errors = [...given.errors, fault];
  }
  if (demands.some(({ calls }) => calls?.settings.forbid.length)) {
    // An outage does not undo a forbidden call, so those of an earlier attempt count too.
    const made = [whole, ...turns ?? []];
    const forbidden = demands.flatMap(({ calls }, index) => {
      const names = [...made[index]?.calls.map(({ tool }) => tool) ?? [], ...earlier?.forbidden_calls ?? []];
      return names.filter(globTest(calls?.settings.forbid ?? []));
    });
    trial.forbidden_calls = [...new Set(forbidden)];
  }
  if (trial.status === "infra_error") return withoutMarks(trial, hasLabels(asked));

  if (trial.trace) trial.n_tool_errors = trial.trace.filter((call) => hasFailed(call, definition.errorPattern)).length;
  const hasEvidence = trial.retrieved ?? trial.trace ?? trial.transcript;
  if (hasEvidence && hasLabels(asked)) {
    Object.assign(trial, scoreRetrieval(definition, whole, grading.measures ?? []));
  }
  const isOk = trial.status === "ok";
  trial.checks = checkAnswer(asked, isOk ? whole.answer : null, turns ?? [whole]);
  const canPass = !(grading.measures && isOnlyScored(asked));
  trial.expected_calls = outcomeOf(asked, whole, canPass);
  if (turns) {
    trial.turns = asked.turns!.map((turn, index) => ({
      ...given.turns![index],
      checks: checkAnswer(turn, turns[index].answer, turns.slice(0, index + 1)),
      expected_calls: outcomeOf(turn, turns[index], canPass),
    }));
    trial.checks.push(...trial.turns.flatMap((turn, index) => turnCheck(turn, index, isOk) ?? []));
  }
  if (asked.verify) {
    trial.verify = asked.verify.map((call, index) => checkVerified(call, given.verify?.[index]?.result, definition));
    trial.checks.push(...trial.verify.map(({ tool, reasons }) => asCheck(`verify ${tool}`, reasons)));
  }
  for (const type of isOk ? grading.scorers ?? [] : []) trial.checks.push({ type, passed: null, by_scorer: true });
  return settle(trial);
}

function outcomeOf({ calls }: Demands, made: Exchange, canPass: boolean): Outcome | null {
  const outcome = calls && checkCalls(made.calls, expectationsOf(calls.expected), calls.settings);
  return outcome && (canPass || !outcome.passed) ? outcome : null;
}

/** Why the trial is no answer after all, or lacks what the case is to check. */
function faultIn(asked: Case, trial: Trial): string | undefined {
  const { answer, trace, transcript, retrieved, hasReplied, turns } = trial;
  const error = answerMatching(asked.definition.errorPattern, trial);
  if (error) return `the output matches errorPattern: ${clip(error, 200)}`;
  if (trace?.length === 0 && answer === null && !retrieved && !hasReplied && checksOnlyBans(asked)) return EMPTY_TRACE;
  const lacksTurn = turns?.some((turn) => turn.answer !== null && !turn.trace) && limitsCalls(asked);
  if (!transcript && (!trace || lacksTurn) && checksCalls(asked)) {
    return 'the case checks calls, and the output has no trace. Add "trace", as [] if no call was made';
  }
  if (!transcript && !trace && lacksContext(asked, trial)) return NO_CONTEXT;
  return retrieved && hasLabels(asked) ? labelFault(asked.definition, retrieved) : undefined;
}

function checksCalls({ calls, turns }: Case): boolean {
  return Boolean(calls ?? turns?.some(({ calls }) => calls));
}

/** The pattern marks tool results too, and an answer may quote a tool that failed. In the tool loop it is a model's own. */
function answerMatching(
  pattern: string | undefined,
  { answer, turns, trace, calls }: Trial,
): string | null | undefined {
  if (!pattern || calls?.length || trace?.some((call) => hasFailed(call, pattern))) return undefined;
  const answers = turns?.map((turn) => turn.answer) ?? [answer];
  return answers.find((text) => text && compileRegex(pattern).test(text));
}

export const NO_CONTEXT = 'no context for the grounded check. Give the passages that the model had as "retrieved" or ' +
  '"context", or say that it had none, as in "context": "Nothing was found."';

/** An empty list means that nothing was found. No list, or ids alone, means that the context is missing. */
export function lacksContext(asked: Case, { answer, retrieved }: Pick<Trial, "answer" | "retrieved">): boolean {
  if (!needsContext(asked) || whyMissing(answer ?? undefined, asked.checks)) return false;
  return !retrieved || (retrieved.length > 0 && retrieved.every(({ text }) => text === undefined));
}

/** An outage is never scored. */
export function withoutMarks(trial: Trial, hasLabels = trial.context_recall !== undefined): Trial {
  return {
    ...trial,
    passed: null,
    checks: [],
    expected_calls: null,
    turns: trial.turns?.map(uncheckedTurn),
    verify: undefined,
    snippets: undefined,
    metrics: undefined,
    context_recall: hasLabels ? null : undefined,
  };
}

/** `exchanges` are all that led to the answer. */
function checkAnswer({ checks }: Demands, answer: string | null, exchanges: readonly Exchange[]): CheckResult[] {
  const results = checkOutput(checks, answer);
  results.forEach(({ type, passed }, index) => {
    if (passed !== null || checks[index].criterion?.kind !== "grounded") return;
    if (exchanges.some((exchange) => contextOf(exchange).length > 0)) return;
    // No judge is needed to see that.
    results[index] = asCheck(type, ["the model called no tool and had no passage, so nothing supports its answer"]);
  });
  return results;
}

/** There is no result when the model gave no answer. */
export function checkVerified(call: Verification, result: Verified["result"], { errorPattern }: Definition): Verified {
  const { tool, args, checks, expectsError } = call;
  const marked = (...reasons: string[]): Verified => ({ tool, args, passed: reasons.length === 0, reasons, result });
  if (!result) return marked(NO_ANSWER);
  const { text } = result;
  const isErrorObject = failureIn(text) !== undefined && !checks.some((check) => check.expectsError);
  const failed = hasFailed({ error: result.is_error || isErrorObject, result: text }, errorPattern);
  // A reversed check would pass on an error's text, and a mistake in args would pass as the expected error.
  if (failed && (!expectsError || refusesArguments(text))) return marked(`the call failed: ${clip(text, 200)}`);
  if (expectsError && !failed) return marked(`the call should have failed, and gave: ${clip(text, 200)}`);
  return marked(...reasonsIn(checkText(checks, text)));
}

/** A model that failed has failed its trial, so no judge is needed for the turns that it did answer. */
export function hasOpenChecks({ status, checks = [] }: Trial): boolean {
  return status === "ok" && checks.some(({ passed }) => passed === null);
}

/** Sets `passed` from the single checks. It is null while any is open, as a mean of only the failures would mislead. */
export function settle(trial: Trial): Trial {
  const { status, expected_calls: calls, turns } = trial;
  if (turns) {
    const ofTurns = new Map(turns.map((turn, index) => [`turn ${index + 1}`, turnCheck(turn, index, status === "ok")]));
    trial.checks = trial.checks!.map((check) => ofTurns.get(check.type) ?? check);
    trial.turns = turns.map((turn, index) => ({ ...turn, passed: ofTurns.get(`turn ${index + 1}`)?.passed ?? null }));
  }
  const isDecided = (trial.checks!.length > 0 || Boolean(calls)) && !hasOpenChecks(trial);
  trial.passed = isDecided
    ? status === "ok" && calls?.passed !== false && trial.checks!.every(({ passed }) => passed)
    : null;
  return trial;
}

/** A turn as one of its trial's checks, if it has anything to check. */
function turnCheck(
  { answer, checks, expected_calls: calls }: TrialTurn,
  index: number,
  isOk: boolean,
): CheckResult | undefined {
  if (checks.length === 0 && !calls) return undefined;
  const type = `turn ${index + 1}`;
  if (answer === null && !isOk) return asCheck(type, [NO_ANSWER]);
  const open = checks.find(({ passed }) => passed === null);
  if (open) return { type, passed: null, reason: open.reason && `${type}: ${open.reason}` };
  const ofCalls = calls?.passed === false
    ? [calls.summary.replace(/\.$/, ""), ...calls.steps.flatMap(({ reasons }) => reasons)]
    : [];
  return asCheck(type, [...ofCalls, ...reasonsIn(checks)]);
}

/** Prefixes the reason with the type, as other checks do. */
export function asCheck(type: string, reasons: readonly string[]): CheckResult {
  const passed = reasons.length === 0;
  return { type, passed, reason: passed ? undefined : `${type}: ${reasons.join("; ")}` };
}

/**
 * The marks that a stored trial would get under another version of its case, with the votes on the checks that both
 * versions have. Gives nothing when the trial lacks what that version reads. Call it inside `mapGuarded`.
 */
export function regraded(asked: Case, trial: Trial, was: Definition | undefined, grading: Grading): Trial | undefined {
  const hasEndState = trial.status !== "ok" || (asked.verify ?? []).every(({ tool, args }, index) => {
    const stored = trial.verify?.[index];
    return stored?.result && stored.tool === tool && digestOf(stored.args) === digestOf(args);
  });
  const readsCalls = readsResults(asked) || checksCalls(asked);
  const lacksTranscript = trial.transcript === null && Boolean(trial.n_iters);
  if (!hasEndState || (readsCalls && lacksTranscript && trial.calls?.length)) return undefined;
  const transcript = lacksTranscript ? [] : trial.transcript;
  const blank = {
    ...trial,
    transcript,
    snippets: undefined,
    context_recall: undefined,
    metrics: undefined,
    verify: asked.verify && trial.verify,
  };
  const marked = { ...graded(asked, blank, grading, trial), transcript: trial.transcript };
  if (marked.status === "infra_error") return marked;
  const withVotes = (
    open: CheckResult[],
    now: Check[] = [],
    before: Check[] = [],
    results: CheckResult[] = [],
  ): CheckResult[] =>
    open.flatMap((check, index) => {
      if (check.by_scorer) return results.filter(({ type, by_scorer }) => by_scorer && type === check.type);
      const vote = check.by_judge && results[before.findIndex((other) => digestOf(other) === digestOf(now[index]))];
      return vote || check;
    });
  const { checks, turns } = asked.definition;
  const ofScorers = Object.entries(trial.metrics ?? {}).filter(([name]) => !isMeasure(name));
  return settle({
    ...marked,
    metrics: ofScorers.length > 0 ? { ...Object.fromEntries(ofScorers), ...marked.metrics } : marked.metrics,
    checks: withVotes(marked.checks!, checks, was?.checks, trial.checks),
    turns: marked.turns?.map((turn, index) => ({
      ...turn,
      checks: withVotes(turn.checks, turns?.[index].checks, was?.turns?.[index]?.checks, trial.turns?.[index].checks),
    })),
  });
}
