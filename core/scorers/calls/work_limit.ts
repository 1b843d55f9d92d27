import { InputError } from "../../base/error.ts";

/** What aligning one trace may cost. Comparisons are of an expectation with a call; steps are of the search. */
export const ALIGNMENT_LIMITS = { comparisons: 100_000_000, steps: 2_000_000_000 } as const;

/** Counts work, so that a trace too large to align is refused at the same point on every machine. */
export class WorkLimit {
  #left: number;

  constructor(limit: number) {
    this.#left = limit;
  }

  spend(amount: number): void {
    this.#left -= amount;
    if (this.#left >= 0) return;
    throw new InputError(
      "too many calls and expectations resemble each other to align within the limit. " +
        "Split the trace into cases, ignore some tools, or give the expectations an exact argument.",
    );
  }
}
