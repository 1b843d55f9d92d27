import type { Call } from "../../trials/call.ts";
import type { Expectation } from "../../cases/calls/expectations.ts";
import { fits, hasName } from "./fit.ts";
import type { Order } from "../../cases/calls/options.ts";
import { Candidates, type Positions } from "./candidates.ts";
import { alignInOrder } from "./in_order.ts";
import { alignInAnyOrder } from "./pairing.ts";

export interface Alignment {
  /** For each expectation, the position of its call, or `NONE`. */
  matches: number[];
  /** Absent when the first pass matched every expectation. */
  search?: { candidates: Candidates; fitting: Positions[] };
}

/** Pairs as many expectations with calls as the order allows. */
export function align(expectations: readonly Expectation[], calls: readonly Call[], order: Order): Alignment {
  const plain = firstFits(expectations, calls);
  if (plain.length === expectations.length) return { matches: plain };
  const candidates = new Candidates(calls);
  const fitting = candidates.fitting(expectations);
  const turnStarts = turnStartsOf(calls);
  const isFree = order === "lax" || turnStarts.at(-1) === 0;
  const matches = isFree ? alignInAnyOrder(fitting, calls.length) : alignInOrder(fitting, turnStarts);
  return { matches, search: { candidates, fitting } };
}

/** One pass that takes each next call that fits. When that satisfies every expectation, no order can do better. */
function firstFits(expectations: readonly Expectation[], calls: readonly Call[]): number[] {
  const matches: number[] = [];
  for (let position = 0; position < calls.length && matches.length < expectations.length; position++) {
    const next = expectations[matches.length];
    if (hasName(calls[position], next.written.tool) && fits(next, calls[position])) matches.push(position);
  }
  return matches;
}

function turnStartsOf(calls: readonly Call[]): number[] {
  let start = 0;
  return calls.map(({ turn }, position) => start = turn === calls[start].turn ? start : position);
}
