import type { VNode } from "preact";
import type { Span } from "../../../base/blocks.ts";
import { decimal, range, signed } from "../../../base/text.ts";
import type { Tone } from "../../../base/verdict.ts";
import type { Interval } from "../../../stats/bootstrap.ts";

interface BarProps {
  value: number;
  interval?: Span;
  /** The ends of the axis. */
  scale?: readonly [number, number];
  tone?: Tone;
}

function placer([min, max]: readonly [number, number]): (value: number) => string {
  return (value) => `${100 * Math.min(1, Math.max(0, (value - min) / (max - min)))}%`;
}

/** A value as a bar, with its interval as a whisker. */
export function Bar({ value, interval, scale = [0, 1], tone }: BarProps): VNode {
  const at = placer(scale);
  const label = decimal(value) + (interval ? `, interval ${range(interval)}` : "");
  return (
    <span class={`bar ${tone ?? ""}`} role="img" aria-label={label} title={label}>
      <span class="fill" style={{ width: at(value) }} />
      {interval && <span class="whisker" style={{ "--low": at(interval.low), "--high": at(interval.high) }} />}
    </span>
  );
}

/** A difference and its interval around a line at zero, on an axis wide enough for `reach` either way. */
export function Gap({ gap, reach, tone }: { gap: Interval; reach: number; tone?: Tone }): VNode {
  const at = placer([-reach, reach]);
  const label = `${signed(gap.mean)}, interval ${range(gap)}`;
  return (
    <span class={`gap ${tone ?? ""}`} role="img" aria-label={label} title={label}>
      <span class="whisker" style={{ "--low": at(gap.low), "--high": at(gap.high) }} />
      <span class="point" style={{ left: at(gap.mean) }} />
    </span>
  );
}

export function shareOf(value: number, { scale: [low, high] }: { scale: readonly [number, number] }): number {
  return (value - low) / (high - low);
}

/** A figure on a tint that deepens as `share`, from 0 to 1, falls, so that weak spots stand out. */
export function Heat({ share, children }: { share: number; children: string }): VNode {
  return <span class="heat" style={{ "--share": share }}>{children}</span>;
}
