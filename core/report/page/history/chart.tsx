import type { VNode } from "preact";
import type { History, Track } from "../../history/history.ts";
import { formatOf } from "../../history/report.ts";
import { Card } from "../parts/basics.tsx";

type Props = Pick<History, "commits"> & Pick<Track, "changes"> & { series: Track["series"][number] };

/** One metric over the commits. The axis spans only its values, as erosion is slow. */
export function Chart({ commits, changes, series: { name, values, isBudget } }: Props): VNode {
  const format = formatOf(isBudget);
  const points = values.flatMap((value, at) => value === null ? [] : { value, at });
  const low = Math.min(...points.map(({ value }) => value));
  const high = Math.max(...points.map(({ value }) => value));
  const x = (at: number): string => `${100 * (at + 0.5) / values.length}%`;
  const y = (value: number): string => `${high === low ? 50 : 95 - 90 * (value - low) / (high - low)}%`;
  const span = `${format(low)} to ${format(high)}`;
  return (
    <Card title={name} hint={changes.some(Boolean) ? `${span}; dashed where the cases changed` : span}>
      <svg class="history-chart" role="img" aria-label={`${name} by commit, from ${span}`}>
        {changes.map((change, at) =>
          change && <line key={at} class="change" x1={x(at - 0.5)} x2={x(at - 0.5)} y2="100%" />
        )}
        {points.slice(1).map(({ value, at }, before) => (
          <line key={at} x1={x(points[before].at)} y1={y(points[before].value)} x2={x(at)} y2={y(value)} />
        ))}
        {points.map(({ value, at }) => (
          <circle key={at} class={commits[at].status} cx={x(at)} cy={y(value)} r={points.length > 50 ? 2 : 4}>
            <title>{commits[at].label}: {format(value)}</title>
          </circle>
        ))}
      </svg>
      <p class="history-ends muted">
        <span>{commits[0].label}</span>
        <span>{commits.at(-1)!.label}</span>
      </p>
    </Card>
  );
}
