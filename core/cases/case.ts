import { allOrProblems, InputError } from "../base/error.ts";
import { asText } from "../base/values.ts";
import type { Path } from "../input/parsed.ts";
import type { Problem } from "../input/validate.ts";
import { compileExpectations, type Expectation, unplaced } from "./calls/expectations.ts";
import { globTest } from "./calls/names.ts";
import { type Options, type Settings, settingsOf } from "./calls/options.ts";
import { type Check, compileCheck, type CompiledCheck } from "./checks/list.ts";
import type { Definition, WrittenDemands } from "./schema.ts";
export interface Demands {
  checks: CompiledCheck[];
  calls: { expectations: Expectation[]; settings: Settings } | undefined;
}

/** One message to a target. */
export interface CaseTurn extends Demands {
  input: unknown;
  /** The input as text. */
  question: string;
}

/** A call that checks a task's end state, after the answer. */
export interface Verification {
  tool: string;
  args: Record<string, unknown>;
  checks: CompiledCheck[];
  expectsError: boolean;
}

/** With turns, its own checks are of the last answer, and its own calls are those of the whole conversation. */
export interface Case extends CaseTurn {
  id: string;
  definition: Definition;
  turns?: CaseTurn[];
  verify?: Verification[];
  category?: string | null;
  tags?: string[];
  expectation?: string;
  metadata?: unknown;
  traceId?: string;
}

/** What a section or profile sets for all its cases. */
export type CaseDefaults = Options & { checks?: Check[] };

type Refusal = (problems: Problem[]) => InputError;

/** The case's own demands with the section's added. A case can add to a ban, and never lift one. */
export function definitionOf(own: Definition, shared: CaseDefaults): Definition {
  const expectsCalls = [own, ...own.turns ?? []].some(({ expected_calls }) => expected_calls);
  return {
    checks: shared.checks ? [...shared.checks, ...own.checks ?? []] : own.checks,
    expected_calls: own.expected_calls,
    order: own.order ?? (expectsCalls ? shared.order : undefined),
    extra: own.extra ?? (expectsCalls ? shared.extra : undefined),
    ignore: own.ignore?.length === 0 ? own.ignore : joined(shared.ignore, own.ignore),
    forbid: joined(shared.forbid, own.forbid),
    maxCalls: own.maxCalls ?? shared.maxCalls,
    errorPattern: own.errorPattern ?? shared.errorPattern,
    turns: own.turns,
    verify: own.verify,
    snippets: own.snippets,
    relevant_ids: own.relevant_ids,
  };
}

function joined(shared: string[] | undefined, own: string[] | undefined): string[] | undefined {
  return shared && own ? [...new Set([...shared, ...own])] : shared ?? own;
}

/** Readies a definition for the scorers. `refusal` gives a fault its place. */
export async function compileCase(
  { id, input }: Pick<Case, "id" | "input">,
  definition: Definition,
  refusal: Refusal = unplaced,
): Promise<Case> {
  const { turns, verify, expected_calls, order, extra, ignore, errorPattern } = definition;
  const within = (...path: Path): Refusal => (problems) =>
    refusal(problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] })));
  // Unless the whole conversation has expected calls, these options are only the turns' defaults.
  const isForTurns = turns && !expected_calls;
  const own = isForTurns ? { ...definition, order: undefined, extra: undefined } : definition;
  const checks = await compileChecks(own.checks, refusal);
  const calls = await compileCalls(own, refusal);
  const compiled: Case = { id, input, question: asText(input) ?? "", checks, calls, definition };
  if (turns) {
    compiled.turns = await allOrProblems(turns.map((turn, index) => async (): Promise<CaseTurn> => {
      const demands = { ...isForTurns && { order, extra }, ...turn, errorPattern, ignore: joined(ignore, turn.ignore) };
      const input = turn.input ?? turn.question;
      const checks = await compileChecks(turn.checks, within("turns", index));
      return { input, question: asText(input)!, checks, calls: await compileCalls(demands, within("turns", index)) };
    }));
    compiled.question = compiled.turns.map(({ question }) => question).join("\n");
  }
  if (verify) {
    compiled.verify = await allOrProblems(verify.map((call, index) => async (): Promise<Verification> => {
      const checks = await compileChecks(call.checks, within("verify", index));
      const judged = checks.findIndex(({ criterion }) => criterion);
      if (judged < 0) return { tool: call.tool, args: call.args, checks, expectsError: call.error ?? false };
      const message = `${checks[judged].type} needs a judge, and cannot be used in verify. Use another check.`;
      throw refusal([{ path: ["verify", index, "checks", judged], message }]);
    }));
  }
  return compiled;
}

async function compileChecks(written: readonly Check[] = [], refusal: Refusal): Promise<CompiledCheck[]> {
  const checks: CompiledCheck[] = [];
  const problems: Problem[] = [];
  for (const [index, check] of written.entries()) {
    try {
      checks.push(await compileCheck(check));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ path: ["checks", index], message: error.message });
    }
  }
  if (problems.length > 0) throw refusal(problems);
  return checks;
}

async function compileCalls(written: WrittenDemands, refusal: Refusal): Promise<Demands["calls"]> {
  const { expected_calls: expected, order, extra, forbid, maxCalls } = written;
  if (!expected && !order && !extra && !forbid?.length && maxCalls === undefined) return undefined;
  const settings = settingsOf(written, { order: "lax" });
  const expectations = await compileExpectations(
    expected ?? [],
    (problems) => refusal(problems.map(({ path, message }) => ({ path: ["expected_calls", ...path], message }))),
  );
  if (canFail(expectations, settings)) return { expectations, settings };
  if (!expected && maxCalls === undefined) return undefined;
  const message = isAllIgnored(expectations, settings.ignore)
    ? ALL_IGNORED
    : 'any calls would pass, so no trace could fail this check. List a call, or set "extra": "fail" to allow none.';
  throw refusal([{ path: [], message }]);
}

export const ALL_IGNORED =
  "ignore drops every call that it expects, so none would be checked. Narrow ignore, or expect [].";

/** False when every trace would pass, so that the check would check nothing. */
function canFail(expected: readonly Expectation[], { ignore, forbid, extra, maxCalls }: Settings): boolean {
  if (forbid.length > 0) return true;
  if (expected.length > 0 && !isAllIgnored(expected, ignore)) return true;
  // Only globs that match everything match a name like this.
  return (extra === "fail" || maxCalls !== undefined) && !globTest(ignore)("\u{10ffff}".repeat(64));
}

/** Whether something is expected, and `ignore` drops all of it. */
export function isAllIgnored(expected: readonly Expectation[], ignore: readonly string[]): boolean {
  const isIgnored = globTest(ignore);
  return expected.length > 0 && expected.every(({ written }) => isIgnored(written.tool));
}

/** The case itself, then each of its turns. */
export function demandsIn(asked: Case): Demands[] {
  return asked.turns ? [asked, ...asked.turns] : [asked];
}

/** Whether an answer to the case passes or fails. Labels alone only score it. */
export function hasChecks(asked: Case): boolean {
  return asked.verify !== undefined || demandsIn(asked).some(({ checks, calls }) => checks.length > 0 || calls);
}

/** The first check that a judge decides. */
export function judgedCheck(asked: Case): CompiledCheck | undefined {
  for (const { checks } of demandsIn(asked)) {
    const found = checks.find(({ criterion }) => criterion);
    if (found) return found;
  }
}

export function needsContext(asked: Case): boolean {
  return demandsIn(asked).some(({ checks }) => checks.some(({ criterion }) => criterion?.kind === "grounded"));
}

export function hasLabels({ definition }: Case): boolean {
  return Boolean(definition.snippets ?? definition.relevant_ids);
}

/** Whether any scorer reads what the tools returned, which is most of a trace's size. */
export function readsResults(asked: Case): boolean {
  return asked.definition.errorPattern !== undefined || hasLabels(asked) || judgedCheck(asked) !== undefined;
}

/** Whether only a forbidden call could fail the case. */
export function checksOnlyBans({ checks, calls, verify, turns }: Case): boolean {
  if (!calls || checks.length > 0 || verify || turns) return false;
  return !canFail(calls.expectations, { ...calls.settings, forbid: [] });
}

export const EMPTY_TRACE =
  "the trace is [], which is also what a logger that never ran leaves, so forbid alone shows " +
  'nothing. Log the conversation, or expect no call with "extra": "fail"';
