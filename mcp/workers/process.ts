import { Buffer } from "node:buffer";
import { ownCommand } from "../../core/base/own_command.ts";
import { readLines } from "../lines.ts";
import type { Answer } from "../tools/tool.ts";

const GRACE_MS = 3000;

/** Read once, at the start: after an upgrade replaces the executable, Linux gives its path as "... (deleted)". */
const OWN_COMMAND = ownCommand();

/**
 * This program again, answering one call at a time, a line each way. It is a process and not a thread because Deno
 * cannot stop a thread that is computing, and because a call that runs out of memory must not end the server.
 */
export class WorkerProcess {
  /** Settles once the worker has loaded, or has died trying. */
  readonly ready: Promise<unknown>;
  isAlive = true;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #lines: AsyncGenerator<Buffer, void>;

  constructor(root: string, readonly isLive: boolean) {
    const [program, ...args] = [...OWN_COMMAND, "mcp", "--worker", root, ...isLive ? ["--live"] : []];
    this.#child = new Deno.Command(program, { args, cwd: root, stdin: "piped", stdout: "piped" }).spawn();
    this.#child.status.then(() => this.isAlive = false);
    this.#input = this.#child.stdin.getWriter();
    this.#lines = readLines(this.#child.stdout);
    this.ready = this.#lines.next();
  }

  /** Gives `undefined` if the worker ends before it has answered. */
  async ask(name: string, args: string): Promise<Answer | undefined> {
    // JSON treats CR as it does LF, so this keeps the call on one line. A failed write shows as the end of the output.
    this.#input.write(Buffer.from(`${name} ${args.replaceAll("\n", "\r")}\n`)).catch(() => {});
    const { value } = await this.#lines.next();
    if (!value || !this.isAlive) return undefined;
    const line = String(value);
    return line.startsWith("{") ? { text: line, isError: false } : { text: JSON.parse(line), isError: true };
  }

  /** A live run is first asked to stop, so that it can end the programs that it started. */
  kill(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.#child.kill(this.isLive ? "SIGTERM" : "SIGKILL");
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), GRACE_MS);
    this.#child.status.then(() => {
      clearTimeout(timer);
      this.#input.close().catch(() => {});
    });
  }
}
