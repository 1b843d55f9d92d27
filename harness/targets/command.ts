import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError, quote, systemReason } from "../../core/base/error.ts";
import { unicodeEscape } from "../../core/base/text.ts";
import { asText, isRecord } from "../../core/base/values.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import { type Redact, redactor } from "../../core/llm/secrets.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import type { Program } from "../../core/suite/servers.ts";
import { isError } from "../../core/trials/failure.ts";
import { isOutputLine, type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { SECRET_NAME } from "../providers/environment.ts";
import { Progress } from "../run/progress.ts";
import { type Answer, withoutSecrets } from "../run/secrets.ts";
import { Session } from "../run/session.ts";
import type { Task } from "../run/work.ts";
import { launchable } from "../servers/address.ts";
import { HAS_GROUPS, signalGroup } from "../servers/process_group.ts";
import { type Answerer, nextAsking, type Preparation, trialOfLine, wholeTrial } from "./answerer.ts";
import { placeholdersIn } from "./template.ts";
const KEPT_STDERR = 8000;
const SHOWN_STDERR = 600;
const LONGEST_LINE = 64 * 1024 * 1024;

/** How long a command that has answered everything gets to end by itself, and so to report a late failure. */
const LINGER_MS = 2000;

/** A command starts once for all cases, and once more for each further turn of their conversations. */
export function commandAnswerer(target: TargetKinds["command"], { where, session }: Preparation): Answerer {
  if (placeholdersIn(target).some((name) => name.startsWith("input"))) {
    throw new InputError(
      `${where}: a command starts once for all cases, so it has no {{input}}. Read them from stdin.`,
    );
  }
  const command = new Command(target, where, session);
  async function answerAll(tasks: readonly Task[], progress: Progress | undefined): Promise<Answer[][]> {
    const parts = tasks.map((): Trial[] => []);
    const further = tasks.map((): Trial[] => []);
    for (let turn = 0;; turn++) {
      const open = [...tasks.keys()].filter((index) => nextAsking(tasks[index], parts[index]));
      if (open.length === 0) break;
      const requests = open.map((index) => {
        const { id, input, history } = nextAsking(tasks[index], parts[index])!;
        return tasks[index].asked.turns ? { id, input, history } : { id, input };
      });
      const lines = await command.ask(requests, isOutputLine, turn === 0 ? progress : undefined);
      open.forEach((index, position) => {
        const [first, ...others] = lines[position].map((line) => trialOfLine(tasks[index], line));
        parts[index].push(first);
        if (!tasks[index].asked.turns) further[index] = others;
      });
    }
    const hide = (trial: Trial): Answer => command.hasPrintedSecret ? withoutSecrets(trial, command.redact) : trial;
    return tasks.map((task, index) => [wholeTrial(task, parts[index]), ...further[index]].map(hide));
  }
  return { answerAll };
}

/** A program that reads a JSON line for each request and prints one with the same id: a target, or a scorer. */
export class Command {
  readonly redact: Redact;
  hasPrintedSecret = false;
  readonly #program: Program;

  constructor(written: TargetKinds["command"], where: string, readonly session: Session) {
    const { command: [command, ...args], env } = session.expand(written, where);
    this.#program = launchable({ command, args, env, cwd: session.folder });
    // It inherits our variables, and a stack trace may quote one.
    const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => SECRET_NAME.test(name));
    const withoutInherited = redactor(inherited.map(([, value]) => value));
    this.redact = (text) => withoutInherited(session.environment.redact(text));
  }

  /** Gives each request its line, or one with an `error`. More lines for an id than requests go to its last request. */
  async ask(
    requests: readonly { id: string }[],
    isAnswer: (line: OutputLine) => boolean,
    progress?: Progress,
  ): Promise<OutputLine[][]> {
    const owed = Map.groupBy(requests.keys(), (position) => requests[position].id);
    const lines = requests.map((): OutputLine[] => []);
    let left = requests.length;
    let strayLine: string | undefined;
    const onLine = (printed: string): LineEffect => {
      const text = printed.trim();
      // A progress bar leaves its text on the line, with no line break after it.
      const start = text.startsWith("{") ? 0 : text.indexOf('{"');
      const line = start < 0 ? undefined : parsedReply(text.slice(start));
      const positions = isRecord(line) && isAnswer(line) ? owed.get(asText(line.id) ?? "") : undefined;
      // Libraries print banners and logs, so other lines are passed over. An answer that is lost shows as unanswered.
      if (!positions) {
        if (text) strayLine ??= this.redact(text);
        return "ignored";
      }
      this.hasPrintedSecret ||= this.redact(text) !== text;
      const own = lines[positions.length > 1 ? positions.shift()! : positions[0]];
      if (own.push(line as OutputLine) > 1) return "ignored";
      progress?.finish(!isError(own[0].error));
      return --left === 0 ? "last" : "answer";
    };
    // As ASCII, which no code page can garble.
    const stdin = requests.map((request) => `${JSON.stringify(request)}\n`).join("").replace(
      /[\x80-\uffff]/g,
      unicodeEscape,
    );
    const { fault, stderr } = await runProgram(this.#program, stdin, onLine, this.session);

    const said = this.redact(stderr).trim().slice(-SHOWN_STDERR).replace(/\s+/g, " ");
    const error = [
      `the command ${this.redact(fault ?? "ended without an answer")}`,
      strayLine && `It printed ${quote(strayLine)}, which is not an answer or {id, error} for an id that it was given`,
      said && `Its stderr ends: ${said}`,
    ].filter(Boolean).join(". ");
    const explained = (line: OutputLine): OutputLine =>
      said && isError(line.error) ? { error: `${asText(line.error)}. The command's stderr ends: ${said}` } : line;
    // Nothing says which answers of a command that failed at the very end can be trusted.
    return lines.map((own) => own.length === 0 || (fault && left === 0) ? [{ error }] : own.map(explained));
  }
}

type LineEffect = "ignored" | "answer" | "last";

/** Runs a program to its end. The timeout starts again with each answer. */
async function runProgram(
  { command, args, env, cwd }: Program,
  stdin: string,
  onLine: (line: string) => LineEffect,
  { stop, run }: Session,
): Promise<{ fault?: string; stderr: string }> {
  if (stop.reason) return { fault: `was not started: ${stop.reason}`, stderr: "" };
  const child = spawn(command, args, { cwd, env: { ...Deno.env.toObject(), ...env }, detached: HAS_GROUPS });
  try {
    await once(child, "spawn");
  } catch (error) {
    const isAbsent = Reflect.get(error as Error, "code") === "ENOENT";
    return { fault: `could not start: ${isAbsent ? `found no ${command}` : systemReason(error)}`, stderr: "" };
  }

  let fault: string | undefined;
  let isDone = false;
  let wasEnded = false;
  let stderr = "";
  const kill = (): void => void signalGroup(child, "SIGKILL");
  const end = (reason: string): void => {
    // One that has answered everything may be keeping a connection pool open.
    if (!isDone) fault ??= reason;
    wasEnded = true;
    kill();
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const onStop = (): void => end(`was ended: ${stop.reason}`);
  let lastAnswerAt = performance.now();
  const watch = setInterval(() => {
    if (performance.now() - lastAnswerAt < (isDone ? LINGER_MS : run.request_timeout_s * 1000)) return;
    end(`gave no answer for ${run.request_timeout_s} s. Flush each line, or raise run.request_timeout_s`);
  }, 100);
  stop.signal.addEventListener("abort", onStop);

  child.stderr.setEncoding("utf8").on("data", (text: string) => stderr = (stderr + text).slice(-KEPT_STDERR));
  const onOutput = (line: string): void => {
    const effect = onLine(line);
    if (effect !== "ignored") lastAnswerAt = performance.now();
    isDone ||= effect === "last";
  };
  // Not readline, which also breaks lines at U+2028, a character that JSON strings may hold.
  let partial = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    lines.forEach(onOutput);
    if (partial.length > LONGEST_LINE) {
      end(`printed a line past the limit of ${inMebibytes(LONGEST_LINE)}. Print less in it`);
    }
  });
  // A command that stops reading shows in its exit code or its missing answers.
  child.stdin.on("error", () => {}).end(stdin);
  // What it left running would hold the pipes open.
  child.once("exit", kill);
  const [code, signal] = await once(child, "close");
  onOutput(partial);
  clearInterval(watch);
  stop.signal.removeEventListener("abort", onStop);
  if (code !== 0 && !wasEnded) fault ??= `ended with ${signal ?? `exit code ${code}`}`;
  return { fault, stderr };
}
