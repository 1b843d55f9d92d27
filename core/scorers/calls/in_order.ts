import type { Call } from "../../trials/call.ts";
import { type Claim, lowerBound, NONE, Pairing, type Positions, WorkLimit } from "./pairing.ts";

/** The end of an alignment: the steps `first..last` are given to the turn that starts at the call `turn`. */
interface Chain {
  length: number;
  turn: number;
  first: number;
  last: number;
  before?: Chain;
}

/** A claim on a turn, with the best alignment of earlier steps to earlier turns. */
interface TurnClaim extends Claim {
  before: Chain;
}

/**
 * The call that each expectation gets, or `NONE`, such that later steps never get calls of earlier turns and as many
 * as possible get one.
 *
 * This is Hunt and Szymanski's longest common subsequence, with a turn in place of a single item. Each turn keeps the
 * latest steps that it can satisfy together. Of those, the ones from any step on are as many as the turn could satisfy
 * of all steps from there on, because the sets it can satisfy form a matroid. So no range of steps is matched twice.
 */
export function alignInOrder(fitting: readonly Positions[], trace: readonly Call[]): number[] {
  const workLimit = new WorkLimit();
  // For each call, the position of its turn's first call.
  let opening = 0;
  const turnStarts = trace.map(({ turn }, call) => opening = turn === trace[opening].turn ? opening : call);
  const turnEnds = new Array<number>(trace.length).fill(0);
  turnStarts.forEach((turn, call) => turnEnds[turn] = call + 1);
  const pairing = new Pairing(turnStarts.length, workLimit);
  const held = new Map<number, TurnClaim[]>();
  // For each length, the alignment that reaches it in the earliest turn.
  const best: Chain[] = [{ length: 0, turn: NONE, first: 0, last: NONE }];
  const bestTurns = [NONE];

  fitting.forEach((calls, step) => {
    workLimit.spend(calls.length);
    // Latest turn first, so that no alignment builds on one that already uses this step.
    for (let end = calls.length, length = best.length - 1; end > 0;) {
      const turn = turnStarts[calls[end - 1]];
      const size = turnEnds[turn] - turn;
      const start = size === 1 ? end - 1 : lowerBound(calls, turn, end);
      if (bestTurns[length] >= turn) length--;
      if (bestTurns[length] >= turn) length = lowerBound(bestTurns, turn, length) - 1;
      let before = best[length];
      let first = step;
      let reached = length + 1;
      if (size > 1) {
        const claims = held.getOrInsert(turn, []);
        const claim = { step, fitting: calls, start, end, call: NONE, before };
        const replaced = pairing.addOrReplace(claim, claims.length === size ? claims[0] : undefined);
        if (replaced) claims.splice(claims.indexOf(replaced as TurnClaim), 1);
        workLimit.spend(claims.push(claim));
        for (let at = claims.length - 2; at >= 0; at--) {
          const total = claims[at].before.length + claims.length - at;
          if (total < reached) continue;
          reached = total;
          ({ before, step: first } = claims[at]);
        }
      }
      if (reached === best.length || turn < bestTurns[reached]) {
        best[reached] = { length: reached, turn, first, last: step, before };
        bestTurns[reached] = turn;
      }
      end = start;
    }
  });
  return callsOf(best.at(-1)!, fitting, turnEnds, workLimit);
}

function callsOf(
  chain: Chain,
  fitting: readonly Positions[],
  turnEnds: readonly number[],
  workLimit: WorkLimit,
): number[] {
  const pairing = new Pairing(turnEnds.length, workLimit);
  const claims: Claim[] = [];
  for (; chain.before; chain = chain.before) {
    for (let step = chain.first; step <= chain.last; step++) {
      const calls = fitting[step];
      const [start, end] = [lowerBound(calls, chain.turn), lowerBound(calls, turnEnds[chain.turn])];
      claims[step] = { step, fitting: calls, start, end, call: NONE };
      pairing.add(claims[step]);
    }
  }
  return fitting.map((_, step) => claims[step]?.call ?? NONE);
}
