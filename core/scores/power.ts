import { type Cell, type Column, figure, right } from "../base/blocks.ts";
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

export const POWER_COLUMNS: Column[] = [right("can detect"), right("cases needed")];

export function powerCells(power: Power | undefined): Cell[] {
  const detectable = power?.detectable === null ? "nothing" : figure(power?.detectable, roughly);
  return [detectable, figure(power?.needed, roughly)];
}

/** These are estimates, and more digits would claim too much. */
function roughly(value: number): string {
  return String(Number(value.toPrecision(2)));
}
