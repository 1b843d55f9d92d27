import type { VNode } from "preact";
import { tally } from "../../../stats/paired.ts";
import { count, signed } from "../../../base/text.ts";

export interface Difference {
  queryId: string;
  a: number;
  b: number;
  gap: number;
}

/** More queries than this are shown by evenly spaced ones, the two extremes among them. */
const MAX_BARS = 240;

interface DifferencePlotProps {
  differences: readonly Difference[];
  a: string;
  b: string;
  onOpen(queryId: string): void;
}

/** A bar per query, up where `a` is better and down where `b` is. `differences` come largest first. */
export function DifferencePlot({ differences, a, b, onOpen }: DifferencePlotProps): VNode {
  const bars = differences.length <= MAX_BARS ? differences : Array.from(
    { length: MAX_BARS },
    (_, index) => differences[Math.round(index * (differences.length - 1) / (MAX_BARS - 1))],
  );
  const top = Math.max(0, bars[0]?.gap ?? 0);
  const bottom = Math.min(0, bars.at(-1)?.gap ?? 0);
  const span = top - bottom || 1;
  const y = (gap: number): number => 100 * (top - gap) / span;
  const { wins, ties, losses } = tally(Float64Array.from(differences, ({ gap }) => gap));
  return (
    <figure class="differences">
      <div class="axis" aria-hidden="true">
        <span>{top > 0 ? signed(top) : 0}</span>
        <span>{bottom < 0 ? signed(bottom) : 0}</span>
      </div>
      <svg viewBox={`0 0 ${bars.length} 100`} preserveAspectRatio="none" role="img" aria-label={`${a} minus ${b}`}>
        {bars.map(({ queryId, gap }, index) => (
          <rect
            key={index}
            class={gap > 0 ? "up" : "down"}
            x={index + 0.08}
            width={0.84}
            y={y(Math.max(gap, 0))}
            height={100 * Math.abs(gap) / span}
            onClick={() => onOpen(queryId)}
          >
            <title>{`${queryId}: ${signed(gap)}`}</title>
          </rect>
        ))}
        <line x1={0} x2={bars.length} y1={y(0)} y2={y(0)} />
      </svg>
      <figcaption class="legend">
        <span class="key-up">{a} is better on {count(wins, "query", "queries")}</span>
        <span>{ties} tied</span>
        <span class="key-down">{b} is better on {losses}</span>
      </figcaption>
    </figure>
  );
}
