import { InputError } from "../../core/base/error.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import type { Judge } from "./judge.ts";
import type { Session } from "./session.ts";
import type { Access, HarnessSettings, LiveOptions } from "./settings.ts";

/** What all of a run's targets and its judge share. It loads nothing, and reads no variable, until one is asked. */
export class Harness implements Disposable {
  #session: Promise<Session> | undefined;
  #opened: Session | undefined;
  #judge: Promise<Judge> | undefined;

  constructor(
    readonly settings: HarnessSettings,
    readonly options: LiveOptions,
    readonly context: RunContext,
    readonly access: Access,
  ) {
    const { live, reuse, maxCost, concurrency } = options;
    if (reuse && !live) {
      throw new InputError("--reuse asks for the replies that are missing, which needs --live. Add it, or drop both.");
    }
    if (maxCost !== undefined && !(maxCost > 0 && Number.isFinite(maxCost))) {
      throw new InputError("--max-cost must be a number of dollars above 0.");
    }
    if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 1000)) {
      throw new InputError("--concurrency must be a whole number from 1 to 1000.");
    }
  }

  session(): Promise<Session> {
    return this.#session ??= import("./session.ts").then(async ({ Session }) =>
      this.#opened = await Session.open(this.settings, this.options, this.context, await this.access.openDisplay!())
    );
  }

  /** The judge of checks and dimensions, whose votes are recorded wherever a run can record. */
  judge(settings: JudgeSettings): Promise<Judge> {
    return this.#judge ??= import("./judge.ts").then(async ({ Judge }) =>
      this.recordsJudge ? await Judge.recorded(settings, await this.session()) : Judge.direct()
    );
  }

  get recordsJudge(): boolean {
    return this.access.openDisplay !== undefined && !this.access.hasDirectJudge;
  }

  /** The judge, if `judge()` has been called. */
  get usedJudge(): Promise<Judge> | undefined {
    return this.#judge;
  }

  [Symbol.dispose](): void {
    this.#opened?.stop[Symbol.dispose]();
  }
}
