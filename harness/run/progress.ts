import type { CostCap } from "./spend/cost_cap.ts";

/** Where a sweep talks to its user. */
export interface Display {
  note(line: string): void;
  /** Called often. Each line replaces the one before. */
  status(line: string, isLast: boolean): void;
}

const EVERY_MS = 250;

/** Counts this run's tasks, and says how it is going. */
export class Progress {
  #done = 0;
  #failed = 0;
  #skipped = 0;
  readonly #started = performance.now();
  readonly #timer = setInterval(() => this.#show(false), EVERY_MS);

  constructor(
    readonly total: number,
    readonly costCap: CostCap,
    readonly display: Display,
  ) {}

  finish(succeeded: boolean): void {
    if (succeeded) this.#done++;
    else this.#failed++;
  }

  skip(): void {
    this.#skipped++;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#show(true);
  }

  #show(isLast: boolean): void {
    const tried = this.#done + this.#failed;
    const { spent, hasUnknown, spentText } = this.costCap;
    const elapsed = (performance.now() - this.#started) / 1000;
    const left = elapsed / tried * (this.total - tried - this.#skipped);
    const parts = [
      `${this.#done}/${this.total} done`,
      this.#failed > 0 && `${this.#failed} unanswered`,
      (spent > 0 || hasUnknown) && spentText,
      isLast ? `took ${duration(elapsed)}` : tried > 0 && `${duration(left)} left`,
    ];
    this.display.status(parts.filter(Boolean).join(", "), isLast);
  }
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
