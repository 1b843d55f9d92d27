import { cutLists, inOrder, type Room } from "../../base/cut.ts";
import type { BaselineResult } from "./result.ts";

/** With less room than this for a text, the evidence of both sides is the first thing to go. */
const EVIDENCE_CHARACTERS = 2000;

export function cutBaseline<Whole extends BaselineResult>(baseline: Whole, { items, characters }: Room): Whole {
  const lists = { losses: inOrder, caseLosses: inOrder, newlyFailing: inOrder, unpaired: inOrder };
  const cut = { ...baseline, ...cutLists<BaselineResult>(baseline, items, lists), fallen: undefined };
  if (characters >= EVIDENCE_CHARACTERS) return cut;
  return { ...cut, losses: cut.losses.map((loss) => ({ ...loss, evidence: undefined })) };
}
