import { InputError, quote } from "../../core/base/error.ts";
import { unicodeEscape } from "../../core/base/text.ts";
import { asText, isRecord } from "../../core/base/values.ts";
import { type Redact, redactor } from "../../core/llm/secrets.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import type { Program } from "../../core/suite/servers.ts";
import { isError } from "../../core/trials/failure.ts";
import { isOutputLine, type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { SECRET_NAME } from "../providers/environment.ts";
import type { Progress } from "../run/progress.ts";
import { type Answer, withoutSecrets } from "../run/secrets.ts";
import type { Session } from "../run/session.ts";
import type { Task } from "../run/work.ts";
import { Child } from "../servers/child.ts";
import { type Answerer, nextAsking, type Preparation, trialOfLine, wholeTrial } from "./answerer.ts";
import { placeholdersIn } from "./template.ts";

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
    this.#program = { command, args, env, cwd: session.folder };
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
    const { stop, run, timeoutMs } = this.session;
    if (stop.reason) return requests.map(() => [{ error: `the command was not started: ${stop.reason}` }]);
    const owed = Map.groupBy(requests.keys(), (position) => requests[position].id);
    const heard = new Map(owed.keys().map((id): [string, Heard] => [id, { clean: [], prefixed: [] }]));
    let left = requests.length;
    let leftClean = requests.length;
    let strayLine: string | undefined;
    let prefixedLine: string | undefined;
    const child = new Child(this.#program, Deno.env.toObject());
    const flush = child.readLines(LONGEST_LINE, (printed) => {
      const text = printed.trim();
      const { line, start } = objectEnding(text) ?? {};
      const id = asText(line?.id) ?? "";
      // Libraries print banners and logs, so other lines are passed over. An answer that is lost shows as unanswered.
      if (!line || !isAnswer(line) || !owed.has(id)) {
        if (text) strayLine ??= this.redact(text);
        return;
      }
      this.hasPrintedSecret ||= this.redact(text) !== text;
      const { clean, prefixed } = heard.get(id)!;
      const { length: wanted } = owed.get(id)!;
      if (start === 0) clean.push(line);
      else {
        prefixed.push(line);
        prefixedLine ??= this.redact(text);
      }
      if (start === 0 && clean.length <= wanted) leftClean--;
      if (clean.length + prefixed.length > wanted) return;
      progress?.finish(!isError(line.error));
      left--;
    });

    const { stdin, stdout } = child.process;
    const silence = `gave no answer for ${run.request_timeout_s} s. Flush each line, or raise run.request_timeout_s`;
    child.killAfter(timeoutMs, silence);
    let leftBefore = left + leftClean;
    stdout?.on("data", () => {
      if (left + leftClean === leftBefore) return;
      leftBefore = left + leftClean;
      // One that has answered everything may be keeping a connection pool open.
      if (leftClean === 0) child.killAfter(LINGER_MS);
      else child.killAfter(timeoutMs, silence);
    });
    // As ASCII, which no code page can garble.
    stdin?.end(requests.map((one) => `${JSON.stringify(one)}\n`).join("").replace(/[\x80-\uffff]/g, unicodeEscape));
    // What it left running would hold the pipes open.
    child.process.once("exit", () => child.signal("SIGKILL"));
    const fault = await child.fault("close", stop);
    flush();

    const lines = requests.map((): OutputLine[] => []);
    for (const [id, positions] of owed) {
      const answers = answersIn(heard.get(id)!, positions.length, !fault);
      answers.forEach((line, index) => lines[positions[index] ?? positions.at(-1)].push(line));
    }
    const said = child.lastWords(this.redact);
    const stray = strayLine &&
      `. It printed ${quote(strayLine)}, which is not an answer or {id, error} for an id that it was given`;
    const unsure = fault && prefixedLine && `. It printed ${quote(prefixedLine)}: give an answer a line of its own`;
    const error = `the command ${this.redact(fault ?? "ended without an answer")}${unsure || stray || ""}${said}`;
    const explained = (line: OutputLine): OutputLine =>
      said && isError(line.error) ? { error: asText(line.error) + said.replace("Its", "The command's") } : line;
    // Nothing says which answers of a command that failed at the very end can be trusted.
    const failedLate = fault && left === 0 && !stop.signal.aborted;
    return lines.map((own) => own.length === 0 || failedLate ? [{ error }] : own.map(explained));
  }
}

/** The lines for one id: those that are only JSON, and those with other text before it. */
type Heard = Record<"clean" | "prefixed", OutputLine[]>;

/** A line with a prefix may be a log of a draft or a retry. It counts only where a clean end leaves nothing better. */
function answersIn({ clean, prefixed }: Heard, wanted: number, hasEndedWell: boolean): OutputLine[] {
  if (clean.length >= wanted || !hasEndedWell) return clean;
  return clean.length === 0 ? prefixed : [...clean, ...prefixed.slice(clean.length - wanted)];
}

/** A progress bar leaves its text, which may have braces of its own, before the answer on the line. */
function objectEnding(text: string): { line: OutputLine; start: number } | undefined {
  for (const { index: start } of text.matchAll(/\{\s*"/g).take(8)) {
    const line = parsedReply(text.slice(start));
    if (isRecord(line)) return { line, start };
  }
}
