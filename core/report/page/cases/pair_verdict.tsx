import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count, decimal, pText, range } from "../../../base/text.ts";
import { known } from "../../../stats/basics.ts";
import { DEFAULT_BOOTSTRAP } from "../../../stats/bootstrap.ts";
import { comparePaired } from "../../../stats/paired.ts";
import { oneOf } from "../address.ts";
import type { CaseSet } from "../../cases/model.ts";
import type { Line } from "../../cases/standing.ts";

/** With more values than this, a test would hold up the page. */
const MOST_VALUES = 10_000;

interface PairVerdictProps {
  set: CaseSet;
  lines: readonly Line[];
  target?: string;
  against?: string;
}

/** Two targets' gap on the cases that are listed. With nothing chosen, the section has said it already. */
export function PairVerdict({ set, lines, target, against }: PairVerdictProps): VNode | null {
  const { targets, metrics, cases, bootstrap = DEFAULT_BOOTSTRAP } = set;
  const isWhole = lines.length === cases.length;
  const pairs = useMemo(() => {
    if (isWhole || set.pairs!.length === 0) return set.pairs;
    if (lines.length * targets.length > MOST_VALUES) return undefined;
    // In the cases' own order, so that the resampling does not depend on the list's.
    const listed = lines.toSorted((a, b) => a.position - b.position);
    const scored = targets.map((name, index) => (
      { name, values: Float64Array.from(listed, ({ standings }) => standings[index].value ?? NaN) }
    )).filter(({ values }) => known(values).length > 0);
    return scored.length < 2 ? undefined : comparePaired(scored, bootstrap, metrics[0].range).pairs;
  }, [lines]);
  const first = target ?? targets[0];
  const others = targets.filter((name) => name !== first);
  const second = oneOf(against, others) ?? oneOf(set.against, others) ?? others[0];
  const pair = pairs?.find(({ a, b }) => [a, b].includes(first) && [a, b].includes(second));
  if (!pair || (isWhole && target === undefined && !against)) return null;
  const { a, b, delta, pValue, significant, wins, ties, losses } = pair;
  const verdict = significant ? `${delta.mean > 0 ? a : b} is better` : "we cannot tell which is better";
  return (
    <p class={`callout ${significant ? "good" : "warning"}`} role="status">
      On {count(wins + ties + losses, "case")}, <b>{verdict}</b>: {a} minus {b} in {metrics[0].name} is{" "}
      {decimal(delta.mean)} ({range(delta)}, p {pText(pValue)}).
    </p>
  );
}
