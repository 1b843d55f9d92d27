import { type Cell, type Column, figure, right } from "../base/blocks.ts";
import { count, percent } from "../base/text.ts";
import { POWER, type Power } from "../stats/power.ts";
import type { ScoreTable } from "./table.ts";

/** What would tell: the gap that `size` cases can detect, and the cases that the observed gap needs. */
export function powerSentence(power: Power, size: number, noun: ScoreTable["noun"]): string {
  const { fewest, detectable, needed } = power;
  const reach = detectable === null
    ? `No result on ${count(size, ...noun)} could reach significance: that takes at least ${fewest}`
    : `With ${count(size, ...noun)}, a gap of about ${roughly(detectable)} can be detected (${percent(POWER)} power)`;
  return needed === null ? `${reach}.` : `${reach}; the observed gap would need about ${roughly(needed)} ${noun[1]}.`;
}

export const POWER_COLUMNS: Column[] = [right("can detect"), right("cases needed")];

export function powerCells(power: Power | undefined): Cell[] {
  const detectable = power?.detectable === null ? "nothing" : figure(power?.detectable, roughly);
  return [detectable, figure(power?.needed, roughly)];
}

/** These are estimates, and more digits would claim too much. */
function roughly(value: number): string {
  return String(Number(value.toPrecision(2)));
}
