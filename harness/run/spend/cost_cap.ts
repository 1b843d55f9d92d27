import { dollars } from "../../../core/base/text.ts";
import type { TaskId } from "../../../core/results/runs/row.ts";
import type { RowSummary } from "../../../core/results/runs/row_summary.ts";
import { NOISE } from "../../../core/stats/basics.ts";
import type { Trial } from "../../../core/trials/trial.ts";

/** Tasks of one kind cost about the same. */
function kindOf({ profile, model }: Pick<TaskId, "profile" | "model">, needsAnswer: boolean): string {
  return JSON.stringify([profile, needsAnswer && model]);
}

/**
 * Counts what a run spends. Under a cap it starts only the tasks that should fit, so that few are cut off. It also
 * sends together only the requests whose highest cost fits, so that the cap holds when that estimate is wrong.
 */
export class CostCap {
  spent = 0;
  hasUnknown = false;
  /** The dearest task so far of each kind. */
  readonly #dearest = new Map<string, number>();
  readonly #tasks = new Reservations();
  readonly #requests = new Reservations();
  /** The most that requests which timed out may have cost. */
  #presumed = 0;
  /** The model whose reply had no known cost. */
  #unpriced: string | undefined;
  #isReached = false;
  #turnedTaskAway = false;

  constructor(public cap: number | undefined) {}

  /** Counts what the rows of a resumed file have cost. */
  carryOver(earlier: readonly RowSummary[]): void {
    for (const row of earlier) {
      this.spent += row.spend;
      this.hasUnknown ||= !row.spendKnown;
      this.#learn(row, row, true);
    }
  }

  get spentText(): string {
    if (!this.hasUnknown) return `${dollars(this.spent)} spent`;
    return this.spent > 0 ? `at least ${dollars(this.spent)} spent` : "spend unknown";
  }

  /** Why no further request may be sent. Worded when read, as replies in flight still add to the spend. */
  get broken(): string | undefined {
    if (this.#unpriced === undefined) return this.#isReached ? this.#reached() : undefined;
    return `--max-cost cannot be kept: a reply from ${this.#unpriced} has no known cost. ` +
      "It must report its usage, and be in the pricing file";
  }

  /** Why a task was turned away. */
  get exhausted(): string | undefined {
    return this.#turnedTaskAway ? this.#reached() : undefined;
  }

  charge(cost: number | null, model: string): void {
    this.spent += cost ?? 0;
    this.hasUnknown ||= cost === null;
    if (cost === null && this.cap !== undefined) this.#unpriced ??= model;
    this.#isReached ||= this.#room() <= 0;
  }

  /** A provider bills for a reply that came too late, and never says how much. */
  presume(ceiling: number): void {
    this.hasUnknown = true;
    if (Number.isFinite(ceiling)) this.#presumed += ceiling;
    this.#isReached ||= this.#room() <= 0;
  }

  /**
   * Waits for room for a task, and gives the function to call with its trial when it ends, or nothing when there will
   * be no room. The first task of a kind runs alone, as it could cost anything.
   */
  async admit(task: TaskId, needsAnswer: boolean): Promise<((trial: Trial | undefined) => void) | undefined> {
    if (this.cap === undefined) return () => {};
    const release = await this.#tasks.hold((held, isAlone) => {
      if (this.broken || this.exhausted) return "give up";
      const estimate = this.#dearest.get(kindOf(task, needsAnswer));
      const room = this.#room() - held;
      const likely = estimate ?? Math.max(0, ...this.#dearest.values());
      if (room > 0 && likely <= room + NOISE && (estimate !== undefined || isAlone)) return estimate ?? Infinity;
      if (!isAlone) return "wait";
      this.#turnedTaskAway = true;
      return "give up";
    });
    return release && ((trial) => {
      if (trial) this.#learn(task, trial, needsAnswer);
      release();
    });
  }

  /** Waits until a request fits at its dearest, or is the only one. Release it once it is charged. */
  reserve(ceiling: number): Promise<Release | undefined> {
    return this.#requests.hold((held, isAlone) => isAlone || held + ceiling <= this.#room() ? ceiling : "wait");
  }

  #room(): number {
    return (this.cap ?? Infinity) - this.spent - this.#presumed;
  }

  #learn(task: TaskId, trial: Pick<Trial, "status" | "cost_usd" | "judge_cost_usd">, withAnswer: boolean): void {
    if (trial.status === "infra_error") return;
    const [judged, answered] = [kindOf(task, false), kindOf(task, true)];
    const dearest = (kind: string): number => this.#dearest.get(kind) ?? 0;
    const { cost_usd: answer, judge_cost_usd: judge = null } = trial;
    if (judge !== null) this.#dearest.set(judged, Math.max(dearest(judged), judge));
    if (withAnswer) {
      this.#dearest.set(answered, Math.max(dearest(answered), (answer ?? 0) + (judge ?? dearest(judged))));
    }
  }

  #reached(): string {
    const late = this.#presumed > 0 ? `, and up to ${dollars(this.#presumed)} on requests that timed out` : "";
    const spent = `${this.hasUnknown ? "at least " : ""}${dollars(this.spent)} of ${dollars(this.cap!)} spent`;
    return `stopped by --max-cost, with ${spent}${late}. Raise it to go on`;
  }
}

type Release = () => void;

/** Money set aside for work that is under way. Those who want some are served in order. */
class Reservations {
  readonly #held = new Set<{ amount: number }>();
  #line: Promise<Release | undefined> = Promise.resolve(undefined);
  #onRelease: (() => void) | undefined;

  /** Asks `decide` again after each release, until it gives an amount to hold, or gives up. */
  hold(decide: (held: number, isAlone: boolean) => number | "wait" | "give up"): Promise<Release | undefined> {
    return this.#line = this.#line.then(async () => {
      while (true) {
        const amount = decide(this.#held.values().reduce((sum, { amount }) => sum + amount, 0), this.#held.size === 0);
        if (amount === "give up") return undefined;
        if (amount !== "wait") {
          const reservation = { amount };
          this.#held.add(reservation);
          return () => {
            this.#held.delete(reservation);
            this.#onRelease?.();
          };
        }
        await new Promise<void>((resolve) => this.#onRelease = resolve);
      }
    });
  }
}
