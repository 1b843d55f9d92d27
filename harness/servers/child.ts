import spawn from "cross-spawn";
import type { ChildProcessWithoutNullStreams, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { systemReason } from "../../core/base/error.ts";
import { ownCommand } from "../../core/base/own_command.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import { singleSpaced } from "../../core/matching/text.ts";
import type { Program } from "../../core/suite/servers.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";
import type { Stop } from "../run/stop.ts";

const HAS_GROUPS = Deno.build.os !== "windows";
const KEPT_STDERR = 8000;
const SHOWN_STDERR = 600;

/** A process that leads a group of its own: it can be ended with all that it started, and Ctrl-C does not reach it. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Rejects if it cannot be started, and then it has no streams. */
  readonly started: Promise<unknown>;
  /** Set once we have ended it. `fault` takes the place of how it ended. */
  killed: { fault?: string } | undefined;
  #stderr = "";
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(program: Program, inherited: Record<string, string>, options?: SpawnOptions) {
    // The command `evalsmith` is the running program, whether or not that is on PATH.
    const isOwn = program.command === "evalsmith";
    const [command, ...args] = [...isOwn ? ownCommand() : [program.command], ...program.args];
    const env = { ...inherited, ...isOwn && { DENO_NO_UPDATE_CHECK: "1" }, ...program.env };
    this.process = spawn(command, args, { cwd: program.cwd, env, detached: HAS_GROUPS, windowsHide: true, ...options });
    this.started = once(this.process.on("error", () => {}), "spawn");
    this.process.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    // One that stops reading shows in its exit code or its missing answers.
    this.process.stdin?.on("error", () => {});
  }

  /** Ends it if a line passes `limit`. Gives the function that hands over an unfinished last line. */
  readLines(limit: number, onLine: (line: string) => void): () => void {
    const read = lineSplitter(onLine);
    let isTooLong = false;
    this.process.stdout?.setEncoding("utf8").on("data", (text: string) => {
      isTooLong ||= read(text) > limit;
      if (isTooLong) this.kill(`printed a line past the limit of ${inMebibytes(limit)}. Print less in it`);
    });
    return () => isTooLong || read("\n");
  }

  /** A sentence to follow an error, if it wrote to stderr. */
  lastWords(redact: Redact): string {
    const said = singleSpaced(redact(this.#stderr).trim().slice(-SHOWN_STDERR));
    return said && `. Its stderr ends: ${said}`;
  }

  /** Windows has no groups, so there it reaches the descendants of a child that still runs. */
  async signal(signal: Deno.Signal): Promise<void> {
    const { pid, exitCode } = this.process;
    if (pid === undefined || (!HAS_GROUPS && exitCode !== null)) return;
    const pids = HAS_GROUPS ? [-pid] : [pid, ...await (await import("pidtree")).default(pid).catch(() => [])];
    for (const one of pids) {
      try {
        Deno.kill(one, signal);
      } catch {
        // It has ended already.
      }
    }
  }

  async kill(fault?: string): Promise<void> {
    this.killed ??= { fault };
    await this.signal("SIGKILL");
    // A process that left the group may hold the pipes open.
    this.process.stdout?.destroy();
    this.process.stderr?.destroy();
  }

  /** Replaces any earlier deadline. */
  killAfter(ms: number, fault?: string): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.kill(fault), ms);
  }

  /** Waits for it to exit, or for its pipes to close too, and says what went wrong. It is killed if `stop` gives up. */
  async fault(event: "exit" | "close", stop?: Stop): Promise<string | undefined> {
    const abandon = (): Promise<void> => this.kill(`was ended: ${stop!.reason}`);
    stop?.signal.addEventListener("abort", abandon);
    try {
      const [[code, signal]] = await Promise.all([once(this.process, event), this.started]);
      if (this.killed) return this.killed.fault;
      return code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}`;
    } catch (error) {
      const { code, path } = fieldsOf(error);
      return `could not start: ${code === "ENOENT" ? `found no ${path}` : systemReason(error)}`;
    } finally {
      clearTimeout(this.#timer);
      stop?.signal.removeEventListener("abort", abandon);
    }
  }
}

/** Takes text in any pieces, and gives the length of the unfinished line. Unlike readline, it leaves U+2028 alone. */
export function lineSplitter(onLine: (line: string) => void): (text: string) => number {
  let partial = "";
  return (text) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) onLine(line);
    return partial.length;
  };
}
