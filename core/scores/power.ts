import { count } from "../base/text.ts";
import type { Power } from "../stats/schema.ts";
import type { ScoreTable } from "./table.ts";

/** Says what gap `size` cases can detect, or how many cases the observed gap needs. */
export function powerSentence(power: Power, size: number, noun: ScoreTable["noun"]): string {
  const { fewest, detectable, needed } = power;
  if (detectable === null) return `${count(size, ...noun)} cannot show any gap: that takes at least ${fewest}.`;
  if (needed === null) return `${count(size, ...noun)} can show only a gap of about ${roughly(detectable)} or more.`;
  return `It would take about ${roughly(needed)} ${noun[1]} to tell.`;
}

/** These are estimates, and more digits would claim too much. */
function roughly(value: number): string {
  return String(Number(value.toPrecision(2)));
}
