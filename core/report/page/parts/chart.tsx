import type { VNode } from "preact";
import type { Chart } from "../../outline/model.ts";
import { cardTitle } from "./basics.tsx";

/** A labelled point's width, and a little air, in pixels. */
const MARKER = 23;

const percent = (share: number): string => `${100 * share}%`;

export function drawChart({ title, hint, across, up, points }: Chart): VNode {
  const drawPoint = ({ x, y, interval, label, title, tone, isMarked }: Chart["points"][number], at: number): VNode => {
    const before = points[at - 1];
    // A label steps towards the middle, once for each earlier one that it would hide.
    const hidden = points.slice(0, label ? at : 0).filter((one) =>
      Math.abs(one.x - x) < 0.05 && Math.abs(one.y - y) < 0.1
    );
    const step = hidden.length * (x > 0.5 ? -MARKER : MARKER);
    const [cx, cy] = [percent(x), percent(1 - y)];
    return (
      <g key={at} class={tone}>
        {isMarked && <line class="marked" x1={cx} x2={cx} y2="100%" />}
        {interval && <line x1={cx} x2={cx} y1={percent(1 - interval.low)} y2={percent(1 - interval.high)} />}
        {before && !label && <line x1={percent(before.x)} y1={percent(1 - before.y)} x2={cx} y2={cy} />}
        <g transform={`translate(${step})`}>
          <title>{title}</title>
          <circle cx={cx} cy={cy} r={label ? 10 : 3} />
          <text x={cx} y={cy}>{label}</text>
        </g>
      </g>
    );
  };
  const ends = (texts: string[]): VNode[] => texts.map((text, at) => <small key={at}>{text}</small>);
  return (
    <div class="card">
      {cardTitle(title, hint)}
      <div class="chart">
        <p>{ends(up)}</p>
        <svg role="img" aria-label={`${title}, from ${up.join(" to ")}`}>{points.map(drawPoint)}</svg>
        <p>{ends(across)}</p>
      </div>
      <p class="legend">{ends(points.filter(({ label }) => label).map(({ label, title }) => `${label}. ${title}`))}</p>
    </div>
  );
}
