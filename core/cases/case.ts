import { asText } from "../base/values.ts";
import type { Path } from "../input/parsed.ts";
import { Invalid, invalid, problemsAt } from "../input/validate.ts";
import { compileMatchers, type ExpectedCall } from "./calls/expectations.ts";
import { globTest } from "./calls/names.ts";
import { type Options, type Settings, settingsOf } from "./calls/options.ts";
import { type Check, compileCheck, type CompiledCheck } from "./checks/list.ts";
import type { Definition, WrittenDemands } from "./schema.ts";

interface CallDemands {
  expected: ExpectedCall[];
  settings: Settings;
}

export interface Demands {
  checks: CompiledCheck[];
  calls: CallDemands | undefined;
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
  /** Cached by `checksDigest`. */
  digest?: string;
}

/** What a section or profile sets for all its cases. */
export type CaseDefaults = Options & { checks?: Check[] };

/** The case's own demands with the section's added. A case can add to a ban, and never lift one. */
export function definitionOf(own: Definition, shared: CaseDefaults): Definition {
  const expectsCalls = own.expected_calls ?? own.turns?.some(({ expected_calls }) => expected_calls);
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

/** Compiles a definition for the scorers. Throws `Invalid`. */
export async function compileCase(
  about: Pick<Case, "id" | "input"> & Partial<Case>,
  definition: Definition,
): Promise<Case> {
  const { turns, verify, expected_calls, order, extra, ignore, errorPattern } = definition;
  // Unless the whole conversation has expected calls, these options are only the turns' defaults.
  const isForTurns = turns && !expected_calls;
  const own = isForTurns ? { ...definition, order: undefined, extra: undefined } : definition;
  const { checks, calls } = await compileDemands(own);
  const asked: Case = {
    id: about.id,
    input: about.input,
    question: asText(about.input) ?? "",
    checks,
    calls,
    definition,
    category: about.category,
    tags: about.tags,
    expectation: about.expectation,
    metadata: about.metadata,
    traceId: about.traceId,
    digest: undefined,
  };
  for (const [index, turn] of turns?.entries() ?? []) {
    const demands = { ...isForTurns && { order, extra }, ...turn, errorPattern, ignore: joined(ignore, turn.ignore) };
    const input = turn.input ?? turn.question;
    const compiled = await compileDemands(demands).catch(refuseAt("turns", index));
    (asked.turns ??= []).push({ input, question: asText(input)!, ...compiled });
  }
  if (asked.turns) asked.question = asked.turns.map(({ question }) => question).join("\n");
  for (const [index, { tool, args, error = false, ...demands }] of verify?.entries() ?? []) {
    const { checks } = await compileDemands(demands).catch(refuseAt("verify", index));
    const judged = checks.findIndex(({ criterion }) => criterion);
    if (judged >= 0) {
      const message = `${checks[judged].type} needs a judge, and cannot be used in verify. Use another check.`;
      throw invalid(message, "verify", index, "checks", judged);
    }
    (asked.verify ??= []).push({ tool, args, checks, expectsError: error });
  }
  return asked;
}

function refuseAt(...path: Path): (error: unknown) => never {
  return (error) => {
    throw new Invalid(problemsAt(path, error));
  };
}

async function compileDemands(written: WrittenDemands): Promise<Demands> {
  const checks = new Array<CompiledCheck>(written.checks?.length ?? 0);
  for (let index = 0; index < checks.length; index++) {
    try {
      const compiled = compileCheck(written.checks![index]);
      checks[index] = compiled instanceof Promise ? await compiled : compiled;
    } catch (error) {
      throw new Invalid(problemsAt(["checks", index], error));
    }
  }
  const { expected_calls: expected, forbid, maxCalls, extra, order } = written;
  if (!expected && !order && !extra && !forbid?.length && maxCalls === undefined) return { checks, calls: undefined };
  const compiling = expected && compileMatchers(expected);
  if (compiling) await compiling;
  const calls = { expected: expected ?? [], settings: settingsOf(written, { order: "lax" }) };
  if (calls.settings.forbid.length > 0 || failsWithoutBans(calls)) return { checks, calls };
  if (!expected && maxCalls === undefined) return { checks, calls: undefined };
  if (isAllIgnored(calls)) throw invalid(ALL_IGNORED);
  throw invalid(
    'any calls would pass, so no trace could fail this check. List a call, or set "extra": "fail" to allow none.',
  );
}

export const ALL_IGNORED =
  "ignore drops every call that it expects, so none would be checked. Narrow ignore, or expect [].";

/** Whether a trace with no forbidden call could fail. */
function failsWithoutBans(calls: CallDemands): boolean {
  const { ignore, extra, maxCalls } = calls.settings;
  if (calls.expected.length > 0 && !isAllIgnored(calls)) return true;
  // Only globs that match everything match a name like this.
  return (extra === "fail" || maxCalls !== undefined) && !globTest(ignore)("\u{10ffff}".repeat(64));
}

/** Whether something is expected, and `ignore` drops all of it. */
export function isAllIgnored({ expected, settings }: CallDemands): boolean {
  const isIgnored = globTest(settings.ignore);
  return expected.length > 0 && expected.every(({ tool }) => isIgnored(tool));
}

/** The case itself, then each of its turns. */
export function demandsIn(asked: Case): Demands[] {
  return asked.turns ? [asked, ...asked.turns] : [asked];
}

/** Whether an answer to the case passes or fails. Labels alone only score it. */
export function hasChecks(asked: Case): boolean {
  return asked.verify !== undefined || demandsIn(asked).some(({ checks, calls }) => checks.length > 0 || calls);
}

/** Whether making no call would help the case, which is why a trace that is missing cannot stand for none. */
export function limitsCalls(asked: Case): boolean {
  return demandsIn(asked).some(({ calls }) =>
    calls && (calls.settings.forbid.length > 0 || calls.expected.length === 0)
  );
}

/** The first check that a judge decides. */
export function judgedCheck({ checks, turns }: Demands & Pick<Case, "turns">): CompiledCheck | undefined {
  return checks.find(({ criterion }) => criterion) ?? turns?.map(judgedCheck).find(Boolean);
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
  return calls !== undefined && checks.length === 0 && !verify && !turns && !failsWithoutBans(calls);
}

/** Whether the case has labels and no demand but bans. Keeping to a ban does not make its search a pass. */
export function isOnlyScored(asked: Case): boolean {
  return hasLabels(asked) && !asked.verify &&
    demandsIn(asked).every(({ checks, calls }) => checks.length === 0 && !(calls && failsWithoutBans(calls)));
}

export const EMPTY_TRACE =
  "the trace is [], which is also what a logger that never ran leaves, so forbid alone shows " +
  'nothing. Log the conversation, or expect no call with "extra": "fail"';
