import { InputError, quote } from "../../../core/base/error.ts";
import { withoutEscapes } from "../../../core/base/text.ts";
import { mapTexts } from "../../../core/base/values.ts";
import { demandsIn } from "../../../core/cases/case.ts";
import { urlPasswordsIn } from "../../../core/llm/secrets.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { checkVerified } from "../../../core/scorers/grade.ts";
import { failureIn, hasFailed } from "../../../core/trials/failure.ts";
import type { Fields } from "../../../core/trials/traces/fields.ts";
import type { Verified } from "../../../core/trials/trial.ts";
import type { Offer } from "../../providers/tools.ts";
import type { Task } from "../../run/work.ts";
import type { ToolResult } from "../../servers/mcp_session.ts";
import type { ServerSession } from "../../servers/session_group.ts";
import type { Lease } from "../../servers/task_server.ts";
import type { Listed } from "../../servers/tool_list.ts";
import type { BackEndWatch } from "./back_end_watch.ts";
import type { Toolbox } from "./toolbox.ts";
export const FOLDER_REFERENCE = "${TASK_DIR}";

/** The tools as one task sees them. Its methods throw `Outage` when the server fails. */
export class TaskTools implements AsyncDisposable {
  readonly session: ServerSession;
  /** The restarts that this task's requests led to. */
  restarts = 0;
  /** Whether the task began with other tools than the sweep did, in a session that nobody chose to share. */
  foundOtherTools = false;
  /** The secrets that were removed from its results. */
  readonly secretsSeen = new Set<string>();
  /** As of the model's latest turn. */
  listed: Listed | undefined;
  readonly #onRestart = (): void => void this.restarts++;

  constructor(readonly toolbox: Toolbox, readonly task: Task, private readonly lease: Lease) {
    this.session = lease.session;
  }

  /** Ask before each turn, as a server's tools can change. */
  async offer(): Promise<Offer> {
    const listed = await this.session.tools(this.#onRestart);
    if (!this.listed) this.foundOtherTools = this.toolbox.hasDrifted(listed);
    return this.toolbox.offerOf(this.listed = listed);
  }

  /** Calls any tool of the server, offered or not. */
  async call(name: string, args: Fields): Promise<ToolResult & { hasFailed: boolean }> {
    const result = await this.session.call(name, args, this.#onRestart);
    const { text, raw, isError } = result;
    const secrets = raw === text ? [] : [...this.toolbox.context.environment.secrets, ...urlPasswordsIn(raw)];
    for (const secret of secrets) if (withoutEscapes(raw).includes(secret)) this.secretsSeen.add(secret);
    const { errorPattern } = this.task.asked.definition;
    const test = (): boolean =>
      hasFailed({ error: isError || failureIn(text) !== undefined, result: text }, errorPattern);
    return { ...result, hasFailed: errorPattern === undefined ? test() : mapGuarded([text], test)[0] };
  }

  /** Makes the calls that check the task's end state, in order, and gives their results unchecked. */
  async verify(watch?: BackEndWatch): Promise<Verified[]> {
    const verified: Verified[] = [];
    for (const { tool, args: written, expectsError } of this.task.asked.verify!) {
      const args = withText(written, FOLDER_REFERENCE, this.session.taskDir);
      const { text, isError } = await this.call(tool, args);
      await watch?.record({ tool, args, text, hasFailed: isError }, this, expectsError);
      verified.push({ tool, args: written, passed: false, reasons: [], result: { text, is_error: isError } });
    }
    return verified;
  }

  /** Refuses a task that should write, if its end state holds on its own fresh server before the model has begun. */
  async requireChange(): Promise<void> {
    const { asked, profile } = this.task;
    if (!asked.verify || this.session.taskDir === undefined) return;
    const demands = demandsIn(asked);
    const expected = demands.flatMap(({ calls }) => calls?.expectations ?? []).map(({ written }) => written.tool);
    const checksNothingElse = demands.every(({ checks, calls }) => checks.length === 0 && !calls);
    if (!this.toolbox.mayWrite.some((name) => checksNothingElse || expected.includes(name))) return;
    const before = await this.verify();
    const checked = mapGuarded(asked.verify, (call, at) => checkVerified(call, before[at].result, asked.definition));
    if (checked.some(({ passed }) => passed === false)) return;
    throw new InputError(
      `${profile.file}: the verify of ${quote(asked.id)} holds before the task, so a model that does nothing would ` +
        "pass it. Verify what the task changes. If it should change nothing, add a forbid or a check.",
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.lease.release();
  }
}

/** Replaces a text wherever it stands in a call's arguments. */
export function withText(args: Fields, from: string | undefined, to = ""): Fields {
  return from === undefined ? args : mapTexts(args, (text) => text.replaceAll(from, () => to));
}
