import { InputError } from "../../base/error.ts";

/** Positions in the list of calls, ascending. */
export type Positions = ArrayLike<number>;

export const NONE = -1;

/** How many steps of search one trace may take. */
const MAX_STEPS = 2_000_000_000;

/** Counts work, so that a trace too large to align is refused at the same point on every machine. */
export class WorkLimit {
  constructor(private left = MAX_STEPS) {}

  spend(amount: number): void {
    this.left -= amount;
    if (this.left >= 0) return;
    throw new InputError(
      "too many calls and expectations resemble each other to align within the limit. " +
        "Split the trace into cases, ignore some tools, or give the expectations an exact argument.",
    );
  }
}

/** An expectation that wants one of the calls `fitting[start..end)`. */
export interface Claim {
  step: number;
  fitting: Positions;
  start: number;
  end: number;
  /** The call it holds, or `NONE`. */
  call: number;
}

/** A bipartite matching of expectations to calls that stays maximal as claims are added. It never recurses. */
export class Pairing {
  readonly #workLimit: WorkLimit;
  readonly #holders: (Claim | undefined)[];
  /** For each call, the last search that reached it, and the claim it was reached from. */
  readonly #reachedIn: number[];
  readonly #reachedFrom: Claim[];
  #search = 0;

  constructor(callCount: number, workLimit = new WorkLimit()) {
    this.#workLimit = workLimit;
    this.#holders = new Array(callCount).fill(undefined);
    this.#reachedIn = new Array(callCount).fill(NONE);
    this.#reachedFrom = new Array(callCount).fill(undefined);
  }

  /** Finds the claim a call if there is any way to, moving earlier claims to other calls that fit them. */
  add(claim: Claim): void {
    // The calls that a failed search reached lead to no free call, so later searches may skip them.
    if (!this.#augment(claim)) this.#search++;
  }

  /**
   * As `add`, but where the claim cannot be added, it replaces the earliest one that it can, which is returned.
   * When the claim's turn has no free call, pass the turn's earliest claim: the search can end on finding it.
   */
  addOrReplace(claim: Claim, goal: Claim | undefined): Claim | undefined {
    this.#search++;
    const earliest = this.#augment(claim, goal);
    if (earliest) this.#shiftAlong(earliest.call);
    return earliest;
  }

  /** Searches for a free call and takes it. Failing that, gives the earliest claim that the search reached. */
  #augment(claim: Claim, goal?: Claim): Claim | undefined {
    const holders = this.#holders;
    const reachedIn = this.#reachedIn;
    const search = this.#search;
    const searched = new Set<Positions>();
    // Newest first: claims that were reached together mostly want the same calls, so breadth first would crawl.
    const waiting = [claim];
    let earliest = claim;
    for (let from; (from = waiting.pop());) {
      const { fitting, start, end } = from;
      if (searched.has(fitting)) continue;
      searched.add(fitting);
      this.#workLimit.spend(end - start);
      for (let at = start; at < end; at++) {
        const call = fitting[at];
        if (reachedIn[call] === search) continue;
        reachedIn[call] = search;
        this.#reachedFrom[call] = from;
        const holder = holders[call];
        if (!holder) return void this.#shiftAlong(call);
        if (holder === goal) return goal;
        if (holder.step < earliest.step) earliest = holder;
        waiting.push(holder);
      }
    }
    return earliest;
  }

  /** Gives `call` to the claim that reached it, that claim's call to the one that reached that, and so on. */
  #shiftAlong(call: number): void {
    while (call !== NONE) {
      const claim = this.#reachedFrom[call];
      this.#holders[call] = claim;
      [call, claim.call] = [claim.call, call];
    }
  }
}

/** The call that each expectation gets when order does not matter, or `NONE`. As many as possible get one. */
export function alignInAnyOrder(fitting: readonly Positions[], callCount: number): number[] {
  const pairing = new Pairing(callCount);
  const claims = fitting.map((calls, step) => ({ step, fitting: calls, start: 0, end: calls.length, call: NONE }));
  for (const claim of claims) pairing.add(claim);
  return claims.map(({ call }) => call);
}

/** The first index of an ascending list whose item is at least `value`. */
export function lowerBound(list: Positions, value: number, end = list.length): number {
  let start = 0;
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (list[middle] < value) start = middle + 1;
    else end = middle;
  }
  return start;
}
