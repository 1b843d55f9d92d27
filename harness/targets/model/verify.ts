// Calls that check a task's end state.
import { InputError, quote } from "../../../core/base/error.ts";
import { mapTexts } from "../../../core/base/values.ts";
import { demandsIn, type Verification } from "../../../core/cases/case.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { checkVerified } from "../../../core/scorers/grade.ts";
import type { Verified } from "../../../core/trials/trial.ts";
import type { Task } from "../../run/work.ts";
import type { OnCall } from "./tool_loop.ts";
import type { TaskTools } from "./toolbox.ts";

export const FOLDER_REFERENCE = "${TASK_DIR}";

/** Makes the calls, in order, and gives their results unchecked. Throws `Outage`. */
export async function callToVerify(
  verifications: readonly Verification[],
  tools: TaskTools,
  onCall?: OnCall,
): Promise<Verified[]> {
  const verified: Verified[] = [];
  for (const { tool, args: written, expectsError } of verifications) {
    const args = withText(written, FOLDER_REFERENCE, tools.taskDir);
    const { text, isError, isReadOnly } = await tools.call(tool, args);
    await onCall?.({
      tool,
      args,
      text,
      hasFailed: isError,
      isReadOnly,
      isExpected: expectsError,
      outcome: isError ? "server_error" : "ok",
    });
    verified.push({ tool, args: written, passed: false, reasons: [], result: { text, is_error: isError } });
  }
  return verified;
}

/** Refuses a task that should write, if its end state holds on its own fresh server before the model has done anything. */
export async function requireChange({ asked, profile }: Task, tools: TaskTools): Promise<void> {
  if (!asked.verify || tools.taskDir === undefined) return;
  const demands = demandsIn(asked);
  const expected = demands.flatMap(({ calls }) => calls?.expectations ?? []).map(({ written }) => written.tool);
  const checksNothingElse = demands.every(({ checks, calls }) => checks.length === 0 && !calls);
  if (!tools.mayWrite(checksNothingElse ? undefined : expected)) return;
  const before = await callToVerify(asked.verify, tools);
  const holds = mapGuarded(
    asked.verify,
    (call, index) => checkVerified(call, before[index].result, asked.definition).passed,
  );
  if (holds.includes(false)) return;
  throw new InputError(
    `${profile.file}: the verify of ${
      quote(asked.id)
    } holds before the task, so a model that does nothing would pass it. ` +
      "Verify what the task changes. If it should change nothing, add a forbid or a check.",
  );
}

/** Replaces a text wherever it stands in a call's arguments. */
export function withText(args: Record<string, unknown>, from: string | undefined, to = ""): Record<string, unknown> {
  return from === undefined ? args : mapTexts(args, (text) => text.replaceAll(from, () => to));
}
