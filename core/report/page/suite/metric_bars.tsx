import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { totalOf } from "../../../base/omitted.ts";
import { decimal, percent } from "../../../base/text.ts";
import type { GateResult } from "../../../scores/gates/apply.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import type { RetrievalResult } from "../../../results/retrieval/result.ts";
import { DEFAULT_BOOTSTRAP, type Interval } from "../../../stats/bootstrap.ts";
import { Bar } from "../parts/bars.tsx";
import { Card } from "../parts/basics.tsx";
import { ToEvidence } from "../parts/links.tsx";
import { slicedIntervals } from "./sliced_bootstrap.ts";

export function MetricBars({ retrieval, gates }: { retrieval: RetrievalResult; gates: readonly GateResult[] }): VNode {
  const intervals = useIntervals(retrieval);
  const familyOf = (name: string): string => name.includes("@") ? name.split("@")[0] : "whole ranking";
  const families = Map.groupBy(Object.keys(retrieval.metrics), familyOf);
  const row = (name: string): VNode => {
    const value = retrieval.metrics[name];
    const gate = gates.find((one) => gateName(one) === name);
    const tone = gate && (gate.passed ? "good" : "bad");
    return (
      <li key={name}>
        <ToEvidence link={{ section: "retrieval", metric: name }}>{name}</ToEvidence>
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

/** Each metric's interval, worked out once the page is up. None if some queries were not stored. */
function useIntervals(retrieval: RetrievalResult): Record<string, Interval | undefined> {
  const [intervals, setIntervals] = useState<Interval[]>();
  const names = Object.keys(retrieval.metrics);
  const { perQuery } = retrieval;
  useEffect(() => {
    if (perQuery.length < totalOf(retrieval, "perQuery")) return;
    const series = names.map(() => new Float64Array(perQuery.length));
    perQuery.forEach(({ metrics }, query) => names.forEach((name, index) => series[index][query] = metrics[name]));
    const leaving = new AbortController();
    slicedIntervals(series, leaving.signal).then(setIntervals);
    return () => leaving.abort();
  }, [retrieval]);
  return Object.fromEntries(names.map((name, index) => [name, intervals?.[index]]));
}
