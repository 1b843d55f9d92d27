import { InputError, quote } from "../../core/base/error.ts";
import { unicodeEscape } from "../../core/base/text.ts";
import { asText, isRecord } from "../../core/base/values.ts";
import { type Redact, redactor } from "../../core/llm/secrets.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import type { Program } from "../../core/suite/servers.ts";
import { isError } from "../../core/trials/failure.ts";
import { isOutputLine, type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import { SECRET_NAME } from "../providers/environment.ts";
import type { Progress } from "../run/progress.ts";
import { withoutSecrets } from "../run/secrets.ts";
import type { Session } from "../run/session.ts";
import { Child } from "../servers/child.ts";
import { type Answerer, inTurns, trialOfLine } from "./answerer.ts";
import { placeholdersIn } from "./template.ts";

const LONGEST_LINE = 64 * 1024 * 1024;

/** How long a command that has answered everything gets to end by itself, and so to report a late failure. */
const LINGER_MS = 2000;

/** A command starts once for all cases, and once more for each further turn of their conversations. */
export function commandAnswerer(target: TargetKinds["command"], where: string, session: Session): Answerer {
  if (placeholdersIn(target).some((name) => name.startsWith("input"))) {
    throw new InputError(
      `${where}: a command starts once for all cases, so it has no {{input}}. Read them from stdin.`,
    );
  }
  const command = new Command(target, where, session);
  return {
    async answerAll(tasks, progress) {
      const samples = await inTurns(tasks, async (askings, open, turn) => {
        const lines = await command.ask(askings, isOutputLine, turn === 0 ? progress : undefined);
        return open.map((task, index) => lines[index].map((line) => trialOfLine(task, line)));
      });
      if (!command.hasPrintedSecret) return samples;
      return samples.map((own) => own.map((trial) => withoutSecrets(trial, command.redact)));
    },
  };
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
    const child = new Child(this.#program, Deno.env.toObject());
    const owed = new Map<string, Owed>();
    for (const { id } of requests) owed.getOrInsert(id, { wanted: 0, served: 0, clean: [], prefixed: [] }).wanted++;
    let left = requests.length;
    let leftClean = requests.length;
    let strayLine: string | undefined;
    let prefixedLine: string | undefined;
    const flush = child.readLines(LONGEST_LINE, (printed) => {
      const text = printed.trim();
      const { line, start } = objectEnding(text) ?? {};
      const heard = line && isAnswer(line) && owed.get(asText(line.id) ?? "");
      if (text && !heard) strayLine ??= this.redact(text);
      if (heard && start !== 0) prefixedLine ??= this.redact(text);
      // Libraries print banners and logs, so other lines are passed over. An answer that is lost shows as unanswered.
      if (!heard) return;
      this.hasPrintedSecret ||= this.redact(text) !== text;
      const { wanted, clean, prefixed } = heard;
      (start === 0 ? clean : prefixed).push(line);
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

    const said = child.lastWords(this.redact);
    const stray = strayLine && `. It printed ${quote(strayLine)}, which is not the JSON of an answer to a given id`;
    const unsure = fault && prefixedLine && `. It printed ${quote(prefixedLine)}: give an answer a line of its own`;
    const error = `the command ${this.redact(fault ?? "ended without an answer")}${unsure || stray || ""}${said}`;
    const explained = (line: OutputLine): OutputLine =>
      said && isError(line.error) ? { error: asText(line.error) + said.replace("Its", "The command's") } : line;
    // Nothing says which answers of a command that failed at the very end can be trusted.
    const failedLate = fault && left === 0 && !stop.signal.aborted;
    return requests.map(({ id }) => {
      const own = nextAnswers(owed.get(id)!, !fault);
      return own.length === 0 || failedLate ? [{ error }] : own.map(explained);
    });
  }
}

/** One id's requests, and its lines: those that are only JSON, and those with other text before it. */
type Owed = { wanted: number; served: number; clean: OutputLine[]; prefixed: OutputLine[] };

function nextAnswers(heard: Owed, hasEndedWell: boolean): OutputLine[] {
  const at = heard.served++;
  return answersIn(heard, hasEndedWell).slice(at, heard.served < heard.wanted ? at + 1 : undefined);
}

/** A line with a prefix may be a log of a draft or a retry. It counts only where a clean end leaves nothing better. */
function answersIn({ wanted, clean, prefixed }: Owed, hasEndedWell: boolean): OutputLine[] {
  if (clean.length >= wanted || !hasEndedWell) return clean;
  return clean.length === 0 ? prefixed : [...clean, ...prefixed.slice(clean.length - wanted)];
}

/** A progress bar leaves its text, which may have braces of its own, before the answer on the line. */
function objectEnding(text: string): { line: OutputLine; start: number } | undefined {
  const opening = /\{\s*"/g;
  for (let tries = 0; tries < 8; tries++) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;
    const line = parsedReply(text.slice(start));
    if (isRecord(line)) return { line, start };
  }
}
