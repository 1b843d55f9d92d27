import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError, quote, systemReason } from "../../../core/base/error.ts";
import { isRecord } from "../../../core/base/values.ts";
import { idField } from "../../../core/input/fields.ts";
import { redactor } from "../../../core/llm/secrets.ts";
import { isError } from "../../../core/sections/prompts/outputs.ts";
import type { TargetKinds } from "../../../core/suite/live/target_schema.ts";
import { SECRET_NAME } from "../../providers/environment.ts";
import { launchable } from "../../servers/address.ts";
import { signalAll } from "../../servers/mcp_connection.ts";
import type { Program } from "../../servers/settings.ts";
import { jsonIn } from "../reply.ts";
import type { Session } from "../session.ts";
import { placeholdersIn } from "../template.ts";
import type { Answer, Call, TargetKind } from "./kind.ts";

const KEPT_STDERR = 8000;
const SHOWN_STDERR = 600;
const HAS_GROUPS = Deno.build.os !== "windows";

export const commandTarget: TargetKind<TargetKinds["command"]> = (target, { where, session }) => {
  if (placeholdersIn(target).some((name) => name.startsWith("input"))) {
    throw new InputError(
      `${where}: a command starts once for all cases, so it has no {{input}}. Read them from stdin.`,
    );
  }
  const { command: [command, ...args], env } = session.expand(target, where);
  const program = launchable({ command, args, env, cwd: session.folder });
  return (calls) => runBatch(program, calls, session);
};

async function runBatch(program: Program, calls: readonly Call[], session: Session): Promise<Answer[]> {
  using progress = session.progress(calls.length);
  // The command inherits our variables, and a stack trace may quote one.
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => SECRET_NAME.test(name));
  const withoutInherited = session.noting(redactor(inherited.map(([, value]) => value)));
  const redact = (text: string): string => withoutInherited(session.environment.redact(text));

  const owed = new Map([...Map.groupBy(calls, ({ id }) => id)].map(([id, group]) => [id, group.length]));
  const answers: Answer[] = [];
  let strayLine: string | undefined;
  const onLine = (printed: string): boolean => {
    const line = redact(printed).trim();
    const answer = answerIn(line);
    const left = answer && owed.get(answer.id);
    if (!answer || left === undefined) {
      if (line) strayLine ??= line;
      return false;
    }
    answers.push(answer);
    owed.set(answer.id, left - 1);
    if (left > 0) progress?.finish(!("error" in answer));
    return left > 0;
  };

  const started = performance.now();
  const lines = calls.map(({ id, input }) => `${JSON.stringify({ id, input })}\n`).join("");
  const { fault, stderr } = await runProgram(program, lines, onLine, session);
  const seconds = (performance.now() - started) / 1000 / answers.length;

  const said = redact(stderr).trim().slice(-SHOWN_STDERR).replace(/\s+/g, " ");
  const error = [
    `the command ${redact(fault ?? "ended without an answer")}`,
    strayLine && `It printed ${quote(strayLine)}, which is not {id, output} or {id, error} for an id that it was given`,
    said && `Its stderr ends: ${said}`,
  ].filter(Boolean).join(". ");
  const unanswered = [...owed].flatMap(([id, left]) => Array.from({ length: left }, () => ({ id, error })));
  // Nothing says which answers of a command that failed at the very end can be trusted.
  if (fault && unanswered.length === 0) return calls.map(({ id }) => ({ id, error }));
  const finished = (answer: Answer): Answer => {
    if (!("error" in answer)) return { ...answer, seconds };
    return said ? { ...answer, error: `${answer.error}. The command's stderr ends: ${said}` } : answer;
  };
  return [...answers.map(finished), ...unanswered];
}

/** Libraries print banners and logs, so other lines are passed over. An answer that is lost shows as unanswered. */
function answerIn(line: string): Answer | undefined {
  const record = line.startsWith("{") ? jsonIn(line) : undefined;
  const id = isRecord(record) ? idField.safeParse(record.id).data : undefined;
  if (!isRecord(record) || id === undefined) return undefined;
  const { error, output, context } = record;
  if (isError(error)) return { id, error: typeof error === "string" ? error : JSON.stringify(error) };
  return output === undefined ? undefined : { id, output, context, seconds: 0 };
}

/** Runs a program to its end. The timeout starts again whenever `onLine` says that it made progress. */
async function runProgram(
  { command, args, env, cwd }: Program,
  stdin: string,
  onLine: (line: string) => boolean,
  { stop, run }: Session,
): Promise<{ fault?: string; stderr: string }> {
  if (stop.reason) return { fault: `was not started: ${stop.reason}`, stderr: "" };
  // In a group of its own, it can be ended with all that it started.
  const child = spawn(command, args, { cwd, env: { ...Deno.env.toObject(), ...env }, detached: HAS_GROUPS });
  try {
    await once(child, "spawn");
  } catch (error) {
    const isAbsent = Reflect.get(error as Error, "code") === "ENOENT";
    return { fault: `could not start: ${isAbsent ? `found no ${command}` : systemReason(error)}`, stderr: "" };
  }

  let fault: string | undefined;
  let stderr = "";
  const kill = (): void => signalAll([HAS_GROUPS ? -child.pid! : child.pid!], "SIGKILL");
  const giveUp = (reason: string): void => {
    fault ??= reason;
    kill();
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const onStop = (): void => giveUp(`was ended: ${stop.reason}`);
  const onSilence = (): void =>
    giveUp(`gave no answer for ${run.request_timeout_s} s. Flush each line, or raise run.request_timeout_s`);
  let timer = setTimeout(onSilence, run.request_timeout_s * 1000);
  stop.signal.addEventListener("abort", onStop);

  child.stderr.setEncoding("utf8").on("data", (text: string) => stderr = (stderr + text).slice(-KEPT_STDERR));
  const onOutput = (line: string): void => {
    if (!onLine(line)) return;
    clearTimeout(timer);
    timer = setTimeout(onSilence, run.request_timeout_s * 1000);
  };
  // Not readline, which also breaks lines at U+2028, a character that JSON strings may hold.
  let partial = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    lines.forEach(onOutput);
  });
  // A command that stops reading shows in its exit code or its missing answers.
  child.stdin.on("error", () => {}).end(stdin);
  // What it left running would hold the pipes open.
  if (HAS_GROUPS) child.once("exit", kill);

  const [code, signal] = await once(child, "close");
  onOutput(partial);
  clearTimeout(timer);
  stop.signal.removeEventListener("abort", onStop);
  if (code !== 0) fault ??= `ended with ${signal ?? `exit code ${code}`}`;
  return { fault, stderr };
}
