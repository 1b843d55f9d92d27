// What a question, or one turn of it, demands of the answer and of the calls.

import type * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { type Data, partOf } from "../../core/input/data.ts";
import type { Path } from "../../core/input/parsed.ts";
import { located } from "../../core/input/validate.ts";
import { canFail } from "../../core/sections/agent/check.ts";
import { compileExpectations, type Expectation, expectedCalls } from "../../core/sections/agent/expectations.ts";
import { optionFields, type Options, type Settings, settingsOf } from "../../core/sections/agent/options.ts";
import { checkList, compileCheck, type CompiledCheck } from "../../core/sections/prompts/checks/list.ts";

export const demandFields = { expected_calls: expectedCalls.optional(), ...optionFields, checks: checkList.optional() };

export type WrittenDemands = z.output<z.ZodObject<typeof demandFields>>;

export interface Demands {
  checks: CompiledCheck[];
  calls: { expectations: Expectation[]; settings: Settings } | undefined;
}

export async function compileDemands(
  written: WrittenDemands,
  inherited: Options,
  data: Data,
  path: Path,
): Promise<Demands> {
  const checks: Demands["checks"] = [];
  for (const [position, check] of (written.checks ?? []).entries()) {
    const compiled = await compileCheck(check).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw located(data, [{ path: [...path, "checks", position], message: error.message }]);
    });
    checks.push(compiled);
  }
  return { checks, calls: await compileCalls(written, inherited, data, [...path, "expected_calls"]) };
}

/** A list adds to the inherited one, so that no ban is lost by accident. An empty list lifts it. */
export function joinedGlobs(own: string[] | undefined, inherited: string[] | undefined): string[] | undefined {
  if (!own || !inherited) return own ?? inherited;
  return own.length === 0 ? own : [...new Set([...inherited, ...own])];
}

async function compileCalls(
  written: WrittenDemands,
  inherited: Options,
  data: Data,
  path: Path,
): Promise<Demands["calls"]> {
  const expected = written.expected_calls;
  const settings = settingsOf({
    ...written,
    forbid: joinedGlobs(written.forbid, inherited.forbid),
    ignore: joinedGlobs(written.ignore, inherited.ignore),
  }, { ...inherited, order: inherited.order ?? "lax" });
  const expectations = await compileExpectations(expected ?? [], (problems) => located(partOf(data, path), problems));
  if (canFail(expectations, settings)) return { expectations, settings };
  const { order, extra, ignore, forbid } = written;
  const onlyLiftsBan = forbid !== undefined && inherited.forbid !== undefined;
  const isMeantToCheck = expected || order || extra || ignore || (forbid && !onlyLiftsBan) ||
    settings.maxCalls !== undefined;
  if (!isMeantToCheck) return undefined;
  throw located(data, [{ path, message: 'any calls would pass. List a call, or set "extra": "fail" to allow none.' }]);
}
