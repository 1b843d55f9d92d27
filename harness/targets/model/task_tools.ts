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
import type { Message, TimedCall, Trial, Verified } from "../../../core/trials/trial.ts";
import type { Offer } from "../../providers/tools.ts";
import { Outage } from "../../run/stop.ts";
import type { Model, Task } from "../../run/work.ts";
import type { ToolResult } from "../../servers/mcp_session.ts";
import { FOLDER_REFERENCE, withText } from "../../servers/settings.ts";
import type { Lease } from "../../servers/task_server.ts";
import type { Listed } from "../../servers/tools.ts";
import type { Toolbox } from "./toolbox.ts";

/** Stands for a task's folder while a result is cut. */
const FOLDER = "\uffff".repeat(40);

/** The tools as one task sees them. Its methods throw `Outage` when the server fails. */
export class TaskTools implements AsyncDisposable {
  readonly session: Lease["session"];
  /** What the task's use of the server adds to its trial. */
  readonly record: Partial<Trial> & { calls: TimedCall[]; errors: string[] };
  /** The secrets that were removed from its results. */
  readonly secretsSeen = new Set<string>();
  /** As of the model's latest turn. */
  #listed: Listed | undefined;
  /** The server's own, until this task writes to an isolated one. A write may change what a read should give. */
  #probes: Toolbox["probes"];
  readonly #onRestart = (): void => this.#count("server_restarts");

  constructor(readonly toolbox: Toolbox, readonly task: Task, private readonly lease: Lease) {
    this.session = lease.session;
    this.#probes = toolbox.probes;
    const tool_wordings = task.index === 0 && task.repeat === 1 ? toolbox.wordings : undefined;
    this.record = { calls: [], errors: [], task_dir: this.session.taskDir, tool_wordings };
  }

  /** Ask before each turn, as a server's tools can change. */
  async offer(): Promise<Offer> {
    const listed = await this.session.tools(this.#onRestart);
    if (!this.#listed && this.toolbox.hasDrifted(listed)) this.record.found_other_tools = true;
    this.#listed = listed;
    return this.toolbox.offerOf(listed);
  }

  /** Answers a model's call. `reply` takes what the model is to see. */
  async answer({ id, name, args }: ToolCall, { originals }: Offer, reply: (message: Message) => void): Promise<void> {
    const tool = originals.get(name) ?? name;
    const answerWith = (content: string, is_error: boolean, call: Omit<TimedCall, "tool">): void => {
      this.record.calls.push({ tool, ...call });
      reply({ role: "tool", tool_call_id: id, name: tool, content, is_error });
    };
    if (!originals.has(name) || !args) {
      const outcome = originals.has(name) ? "invalid_arguments" : "unknown_tool";
      const text = originals.has(name)
        ? "the arguments are not a valid JSON object. Call the tool again with valid JSON."
        : `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
      this.#countError(tool, text, "n_invalid_calls");
      return answerWith(text, true, { seconds: 0, size: 0, cut: false, outcome });
    }

    const { text, isError, hasFailed, seconds } = await this.#call(tool, args);
    const { definition, effect } = this.#listed!.get(tool)!;
    const { context, isSharedByDefault } = this.toolbox;
    const isRefused = hasFailed && refusesArguments(text);
    const fits = await fitsSchema(definition, args) ?? !(isError && isRefused);
    const seen = truncated(text, context.run.max_tool_result_chars, this.session.taskDir);
    if (hasFailed) this.#countError(tool, seen, isRefused ? "n_refused_calls" : undefined);
    if (isSharedByDefault && effect === "undeclared") {
      // Two servers may well answer the same call differently.
      const { serverDigest } = this.task.target as Model;
      const digest = {
        tool,
        args: digestOf(serverDigest ? [serverDigest, args] : args),
        result: digestOf([isError, text]),
      };
      (this.record.call_digests ??= []).push(digest);
    }
    answerWith(seen, isError, {
      seconds: Math.round(seconds * 1e4) / 1e4,
      size: text.length,
      cut: seen !== text,
      outcome: !fits ? "invalid_arguments" : hasFailed ? "server_error" : "ok",
    });
    if (fits) await this.#watch(tool, args, hasFailed ? seen : undefined);
  }

  /** Makes the calls that check the task's end state, in order, and gives their results unchecked. */
  async verify(isWatched = true): Promise<Verified[]> {
    const verified: Verified[] = [];
    for (const { tool, args: written, expectsError } of this.task.asked.verify!) {
      const args = withText(written, FOLDER_REFERENCE, this.session.taskDir);
      const { text, isError } = await this.#call(tool, args);
      if (isWatched) await this.#watch(tool, args, isError ? text : undefined, expectsError);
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
    const before = await this.verify(false);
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

  /** Calls any tool of the server, offered or not. */
  async #call(name: string, args: Fields): Promise<ToolResult & { hasFailed: boolean }> {
    const result = await this.session.call(name, args, this.#onRestart);
    const { text, raw, isError } = result;
    const secrets = raw === text ? [] : [...this.toolbox.context.environment.secrets, ...urlPasswordsIn(raw)];
    for (const secret of secrets) if (withoutEscapes(raw).includes(secret)) this.secretsSeen.add(secret);
    const { errorPattern } = this.task.asked.definition;
    const test = (): boolean =>
      hasFailed({ error: isError || failureIn(text) !== undefined, result: text }, errorPattern);
    return { ...result, hasFailed: mapGuarded([text], test)[0] };
  }

  /** MCP has one flag for every failure of a tool, so an `error` is tested by sending again a read-only call that worked. */
  async #watch(tool: string, args: Fields, error: string | undefined, isMeantToFail = false): Promise<void> {
    const { watch } = this.toolbox;
    const { taskDir } = this.session;
    if (!watch) return;
    if (error === undefined) {
      watch.succeeded(tool);
      if (this.#listed?.get(tool)?.effect === "reads") {
        this.#probes.set(tool, withText(args, taskDir, FOLDER_REFERENCE));
      } else if (taskDir === undefined) this.#probes.clear();
      else this.#probes = new Map();
      return;
    }
    const probe = this.#probes.has(tool) ? tool : this.#probes.keys().next().value;
    if (probe === undefined) {
      if (!isMeantToFail && !refusesArguments(error)) watch.failed(this.task, tool, error);
      return;
    }
    const again = await this.#call(probe, withText(this.#probes.get(probe)!, FOLDER_REFERENCE, taskDir));
    if (!again.hasFailed) return;
    const reason = `the MCP server's back end is down: a call of ${probe} that worked before now fails ` +
      `(${clip(again.text, 200)})`;
    watch.stop.request(reason);
    throw new Outage(reason);
  }

  #countError(tool: string, text: string, kind?: "n_invalid_calls" | "n_refused_calls"): void {
    this.record.errors.push(`${tool}: ${clip(text, 200)}`);
    this.record.n_tool_errors = this.record.errors.length;
    if (kind) this.#count(kind);
  }

  #count(field: "n_invalid_calls" | "n_refused_calls" | "server_restarts"): void {
    this.record[field] = (this.record[field] ?? 0) + 1;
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
