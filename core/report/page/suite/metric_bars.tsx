import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { RetrievalResult } from "../../../retrieval/result.ts";
import { bootstrapIntervals, DEFAULT_BOOTSTRAP, type Interval } from "../../../stats/bootstrap.ts";
import type { GateResult } from "../../../suite/result.ts";
import { totalOf } from "../../omitted.ts";
import { decimal, percent } from "../../text.ts";
import { Bar } from "../parts/bars.tsx";
import { Card } from "../parts/basics.tsx";

/** Values resampled between two chances for the browser to draw and to answer a click. */
const VALUES_PER_STEP = 30_000;

export function MetricBars({ retrieval, gates }: { retrieval: RetrievalResult; gates: readonly GateResult[] }): VNode {
  const intervals = useIntervals(retrieval);
  const familyOf = (name: string): string => name.includes("@") ? name.split("@")[0] : "whole ranking";
  const families = Map.groupBy(Object.keys(retrieval.metrics), familyOf);
  const row = (name: string): VNode => {
    const value = retrieval.metrics[name], gate = gates.find(({ metric }) => metric === name);
    const tone = gate && (gate.passed ? "good" : "bad");
    return (
      <li key={name}>
        <span>{name.replace(/^.*@/, "@")}</span>
        <Bar value={value} interval={intervals[name]} threshold={gate?.threshold} tone={tone} />
        <b>{decimal(value)}</b>
      </li>
    );
  };
  return (
    <>
      <div class="tiles">
        {[...families].map(([family, names]) => (
          <Card key={family} title={family}>
            <ul class="bar-list">{names.map(row)}</ul>
          </Card>
        ))}
      </div>
      <p class="legend">
        <span class="key-whisker">{percent(DEFAULT_BOOTSTRAP.confidence)} bootstrap interval</span>
        {gates.some(({ metric }) => metric in retrieval.metrics) && <span class="key-threshold">gate</span>}
      </p>
    </>
  );
}

/** Each metric's interval, worked out a few at a time once the page is up. None if some queries were not stored. */
function useIntervals(retrieval: RetrievalResult): Record<string, Interval | undefined> {
  const [intervals, setIntervals] = useState<Record<string, Interval>>({});
  useEffect(() => {
    const { metrics, perQuery } = retrieval;
    const next = Object.keys(metrics).filter((name) => !(name in intervals))
      .slice(0, Math.ceil(VALUES_PER_STEP / perQuery.length));
    if (next.length === 0 || perQuery.length < totalOf(retrieval, "perQuery")) return;
    const found = bootstrapIntervals(next.map((name) => Float64Array.from(perQuery, (query) => query.metrics[name])));
    setIntervals({ ...intervals, ...Object.fromEntries(next.map((name, index) => [name, found[index]])) });
  }, [retrieval, intervals]);
  return intervals;
}
