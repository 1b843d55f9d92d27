// Calls that check a task's end state, after the model's answer.

import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { clip } from "../../core/base/text.ts";
import type { Data } from "../../core/input/data.ts";
import type { Path } from "../../core/input/parsed.ts";
import { located } from "../../core/input/validate.ts";
import { nameField } from "../../core/llm/settings.ts";
import { checkList, compileCheck, type CompiledCheck, nameOf } from "../../core/sections/prompts/checks/list.ts";
import type { Row } from "../../core/sections/sweep/row.ts";
import type { WatchedCall } from "./back_end_watch.ts";
import { isServersFault, refusesArguments } from "./tool_errors.ts";
import type { TaskTools } from "./toolbox.ts";

export const FOLDER_REFERENCE = "${TASK_DIR}";

export const verifyList = z.array(z.strictObject({
  tool: nameField,
  args: z.record(z.string(), z.unknown()).default({}),
  checks: checkList.optional(),
  error: z.boolean().optional().describe("The call must fail, as when it reads a file that should be gone."),
})).min(1);

export interface Verification {
  tool: string;
  args: Record<string, unknown>;
  checks: CompiledCheck[];
  expectsError: boolean;
}

export type Verified = NonNullable<Row["verify"]>[number];

export async function compileVerify(
  written: z.output<typeof verifyList>,
  data: Data,
  path: Path,
): Promise<Verification[]> {
  const verifications: Verification[] = [];
  for (const [index, { tool, args, checks: given = [], error = false }] of written.entries()) {
    const checks: CompiledCheck[] = [];
    for (const [position, check] of given.entries()) {
      const refusal = (message: string): Error =>
        located(data, [{ path: [...path, index, "checks", position], message }]);
      const compiled = await compileCheck(check).catch((fault) => {
        throw fault instanceof InputError ? refusal(fault.message) : fault;
      });
      if (!compiled.test) {
        throw refusal(`${check.type} needs a judge, and cannot be used in verify. Use another check.`);
      }
      checks.push(compiled);
    }
    verifications.push({ tool, args, checks, expectsError: error });
  }
  return verifications;
}

/** Makes the calls, in order, and gives their results unchecked. Throws `Outage`. */
export async function callToVerify(
  verifications: readonly Verification[],
  tools: TaskTools,
  onCall: (call: WatchedCall) => void,
): Promise<Verified[]> {
  const verified: Verified[] = [];
  for (const { tool, args: written, expectsError } of verifications) {
    const args = withFolder(written, tools.taskDir);
    const { text, isError } = await tools.call(tool, args);
    if (!expectsError) onCall({ tool, args, text, isError, isInvalid: false });
    verified.push({ tool, args: written, passed: false, reasons: [], result: { text, is_error: isError } });
  }
  return verified;
}

function withFolder(args: Verification["args"], taskDir = ""): Verification["args"] {
  const json = JSON.stringify(args);
  if (!json.includes(FOLDER_REFERENCE)) return args;
  return JSON.parse(json.replaceAll(FOLDER_REFERENCE, () => JSON.stringify(taskDir).slice(1, -1)));
}

/** Pure; call it inside `mapGuarded`. There is no result when the model gave no answer. */
export function checkVerified(verification: Verification, result: Verified["result"]): Verified {
  const reasons = result ? faultsIn(result, verification) : ["the model gave no answer"];
  return { tool: verification.tool, args: verification.args, passed: reasons.length === 0, reasons, result };
}

function faultsIn({ text, is_error }: NonNullable<Verified["result"]>, verification: Verification): string[] {
  const { args, checks, expectsError } = verification;
  // A reversed check would pass on an error's text, and a mistake in args would pass as the expected error.
  if (is_error && (!expectsError || refusesArguments(text))) return [`the call failed: ${clip(text, 200)}`];
  if (expectsError && !is_error) return [`the call should have failed, and gave: ${clip(text, 200)}`];
  if (is_error && checks.every(({ not }) => not) && isServersFault(text, args)) {
    return [
      `the call failed, but perhaps by the server's fault. If this error is meant, check for it: ${clip(text, 200)}`,
    ];
  }
  // Unlike an answer, a result may well be empty, as the listing of an emptied folder is.
  return checks.flatMap((check) => {
    const finding = check.test!(text);
    return finding.holds === !check.not ? [] : [`${nameOf(check)}: ${finding.describe()}`];
  });
}
