import { InputError, quote } from "../../../core/base/error.ts";
import { clip, withoutEscapes } from "../../../core/base/text.ts";
import { demandsIn } from "../../../core/cases/case.ts";
import { urlPasswordsIn } from "../../../core/llm/secrets.ts";
import type { Tool, ToolCall } from "../../../core/llm/types.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { compileSchema } from "../../../core/matching/json_schema.ts";
import { checkVerified } from "../../../core/scorers/grade.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { failureIn, hasFailed, refusesArguments } from "../../../core/trials/failure.ts";
import type { Fields } from "../../../core/trials/traces/fields.ts";
import type { TimedCall, Verified } from "../../../core/trials/trial.ts";
import type { Offer } from "../../providers/tools.ts";
import type { Task } from "../../run/work.ts";
import type { ToolResult } from "../../servers/mcp_session.ts";
import { FOLDER_REFERENCE, withText } from "../../servers/settings.ts";
import type { Lease } from "../../servers/task_server.ts";
import type { Listed } from "../../servers/tools.ts";
import type { Toolbox } from "./toolbox.ts";

/** Stands for a task's folder while a result is cut. */
const FOLDER = "\uffff".repeat(40);

/** `tool` is the server's name for it. */
export interface AnsweredCall extends TimedCall {
  args: ToolCall["args"];
  /** As the model saw it. */
  text: string;
  /** The server flagged it. Its text may show a failure all the same. */
  isError: boolean;
  hasFailed: boolean;
  /** It named no real tool or had broken arguments, and was not sent. */
  isInvalid?: boolean;
  /** Of the whole result, when tasks may be sharing state through the tool. */
  resultDigest?: string;
}

/** The tools as one task sees them. Its methods throw `Outage` when the server fails. */
export class TaskTools implements AsyncDisposable {
  readonly session: Lease["session"];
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
    this.listed = listed;
    return this.toolbox.offerOf(listed);
  }

  /** Answers a model's call. */
  async answer({ name, args }: ToolCall, { originals }: Offer): Promise<AnsweredCall> {
    const tool = originals.get(name) ?? name;
    const unsent = { tool, args, isError: true, hasFailed: true, isInvalid: true, seconds: 0, size: 0, cut: false };
    if (!originals.has(name)) {
      const text = `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
      return { ...unsent, text, outcome: "unknown_tool" };
    }
    if (!args) {
      const text = "the arguments are not a valid JSON object. Call the tool again with valid JSON.";
      return { ...unsent, text, outcome: "invalid_arguments" };
    }
    const { text, isError, hasFailed, seconds } = await this.call(tool, args);
    const { definition, effect } = this.listed!.get(tool)!;
    const { context, isSharedByDefault } = this.toolbox;
    const fits = await fitsSchema(definition, args) ?? !(isError && refusesArguments(text));
    const seen = truncated(text, context.run.max_tool_result_chars, this.session.taskDir);
    return {
      tool,
      args,
      text: seen,
      isError,
      hasFailed,
      seconds,
      size: text.length,
      cut: seen !== text,
      outcome: !fits ? "invalid_arguments" : hasFailed ? "server_error" : "ok",
      resultDigest: isSharedByDefault && effect === "undeclared" ? digestOf([isError, text]) : undefined,
    };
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
    return { ...result, hasFailed: mapGuarded([text], test)[0] };
  }

  /** Makes the calls that check the task's end state, in order, and gives their results unchecked. */
  async verify(watch?: Toolbox["watch"]): Promise<Verified[]> {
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
    const expected = demands.flatMap(({ calls }) => calls?.expected ?? []).map(({ tool }) => tool);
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

/** The cut is the same wherever the task's folder is, and never inside its path, so that a recording still fits. */
function truncated(text: string, limit: number, taskDir: string | undefined): string {
  const even = taskDir === undefined ? text : text.replaceAll(taskDir, FOLDER);
  if (even.length <= limit) return text;
  const kept = clip(even, limit);
  const restored = taskDir === undefined ? kept : kept.replaceAll(FOLDER, () => taskDir).replaceAll(FOLDER[0], "");
  return `${restored}\n[truncated: the result has ${even.length} characters]`;
}

const tests = new WeakMap<Tool, Promise<(args: unknown) => boolean> | undefined>();

/** Whether arguments fit a tool's own schema. That is the server's, so a fault in it gives `undefined` and stops nothing. */
async function fitsSchema(tool: Tool, args: unknown): Promise<boolean | undefined> {
  try {
    return (await tests.getOrInsertComputed(tool, testOf))?.(args);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof TypeError)) throw error;
    tests.set(tool, undefined);
  }
}

async function testOf({ parameters }: Tool): Promise<(args: unknown) => boolean> {
  // A format is only a hint, and generators make up their own, such as uint64.
  const json = JSON.stringify(
    parameters,
    (key, value) => key === "format" && typeof value === "string" ? undefined : value,
  );
  const test = await compileSchema(JSON.parse(json), { isLiteral: true });
  return (args) => mapGuarded([args], test)[0].length === 0;
}
