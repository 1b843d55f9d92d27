import { ALIGNMENT_LIMITS, Budget } from "./budget.ts";
import type { Positions } from "./candidates.ts";

export const NONE = -1;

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
  readonly #budget: Budget;
  readonly #holders: (Claim | undefined)[];
  /** For each call, the last search that reached it, and the claim it was reached from. */
  readonly #reachedIn: number[];
  readonly #reachedFrom: Claim[];
  #search = 0;

  constructor(callCount: number, budget = new Budget(ALIGNMENT_LIMITS.steps)) {
    this.#budget = budget;
    this.#holders = new Array(callCount).fill(undefined);
    this.#reachedIn = new Array(callCount).fill(NONE);
    this.#reachedFrom = new Array(callCount).fill(undefined);
  }

  /** Finds the claim a call if there is any way to, moving earlier claims to other calls that fit them. */
  add(claim: Claim): void {
    // The calls that a failed search reached lead to no free call, so later searches may skip them.
    if (!this.#augment(claim, Infinity)) this.#search++;
  }

  /**
   * As `add`, but where the claim cannot be added, it replaces the earliest one that it can, which is returned.
   * The claim competes for `callCount` calls in all.
   */
  addOrReplace(claim: Claim, callCount: number): Claim | undefined {
    this.#search++;
    const rivals = this.#augment(claim, callCount);
    if (!rivals) return undefined;
    const earliest = rivals.reduce((best, rival) => rival.step < best.step ? rival : best);
    this.#shiftAlong(earliest.call);
    return earliest;
  }

  /** Searches breadth first for a free call and takes it. Failing that, gives every claim that the search reached. */
  #augment(claim: Claim, callCount: number): Claim[] | undefined {
    const holders = this.#holders, reachedIn = this.#reachedIn, search = this.#search;
    const reached = [claim];
    const searched = new Set<Positions>();
    for (let next = 0; next < reached.length && reached.length <= callCount; next++) {
      const from = reached[next], { fitting, start, end } = from;
      if (searched.has(fitting)) continue;
      searched.add(fitting);
      this.#budget.spend(end - start);
      for (let at = start; at < end; at++) {
        const call = fitting[at];
        if (reachedIn[call] === search) continue;
        reachedIn[call] = search;
        this.#reachedFrom[call] = from;
        const holder = holders[call];
        if (!holder) return void this.#shiftAlong(call);
        reached.push(holder);
      }
    }
    return reached;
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
