// Which cases the grid lists, in what order, and what they say of two targets.

import { count, decimal, pText, range } from "../../../base/text.ts";
import type { MetricInfo } from "../../../scores/table.ts";
import { known } from "../../../stats/basics.ts";
import { DEFAULT_BOOTSTRAP } from "../../../stats/bootstrap.ts";
import { comparePaired } from "../../../stats/paired.ts";
import type { Answer, CaseSet, ShownCase } from "../../cases/model.ts";
import { byBadness, fallsOf, FELL, type Standing, standingOf } from "../../cases/standing.ts";
import { type Filters, oneOf } from "../address.ts";

/** With more values than this, a test would hold up the page. */
const MOST_VALUES = 10_000;

/** Cached, as each keystroke searches every case. */
const searchTexts = new WeakMap<ShownCase, string>();

/** One row of the grid. */
export interface Line {
  one: ShownCase;
  position: number;
  /** One for each of the set's targets. */
  standings: Standing[];
  /** The answers that the filters let through, worst first. */
  matches: Answer[];
}

/** The values of the status filter that match an answer. */
export function statusesOf(one: ShownCase, { target, passed, fault, statuses = [] }: Answer): string[] {
  return [
    ...fallsOf(one, target).length > 0 ? [FELL] : [],
    ...passed === null ? [] : [passed ? "passed" : "failed"],
    ...fault ? [fault.text] : [],
    ...statuses,
  ];
}

/** Worst first, which is by the loss against a baseline. A comparison's largest differences come first. */
export function linesOf(set: CaseSet, metric: MetricInfo, { find = "", status, tag, target }: Filters): Line[] {
  return search(set.cases, find.trim()).flatMap((one, position) => {
    const isMatch = (answer: Answer): boolean =>
      answer.target === (target ?? answer.target) && (!status || statusesOf(one, answer).includes(status));
    if ((tag && !one.tags?.includes(tag)) || !one.answers.some(isMatch)) return [];
    const standings = set.targets.map((name) => standingOf(one, name, metric));
    const matching = standings.filter(({ answers }) => answers.some(isMatch)).sort(byBadness);
    const values = standings.map(({ value }) => value ?? 0);
    const spread = set.pairs && set.against ? Math.max(...values) - Math.min(...values) : 0;
    const matches = matching.flatMap(({ answers }) => answers.filter(isMatch));
    return { one, position, standings, matches, badness: [spread, ...matching[0].badness] };
  }).sort(byBadness);
}

/** Searches all that an open case shows, ignoring letter case. An id in double quotes finds only that case. */
function search(cases: ShownCase[], text: string): ShownCase[] {
  if (text === "") return cases;
  const quoted = /^["“](.+)["”]$/s.exec(text)?.[1];
  const named = cases.filter(({ id }) => id === quoted);
  if (named.length > 0) return named;
  // A pattern ignores case without copying the text. Between words it skips the marks that Markdown does not show.
  const pattern = new RegExp(text.split(/\s+/).map(RegExp.escape).join("[*_`]{0,3}\\s+[*_`]{0,3}"), "iu");
  return cases.filter((one) => {
    if (!searchTexts.has(one)) searchTexts.set(one, searchText(one));
    return pattern.test(searchTexts.get(one)!);
  });
}

/** NUL divides the texts, so that no match spans two. */
function searchText({ id, input, tags, notes, answers }: ShownCase): string {
  const texts: string[] = [];
  const collect = (value: unknown, key = ""): void => {
    if (key === "args") texts.push(JSON.stringify(value ?? {}));
    if (typeof value === "string" && key !== "tone" && key !== "digest") texts.push(value);
    else if (Array.isArray(value)) value.forEach((member) => collect(member));
    else if (value instanceof Object) Object.entries(value).forEach(([key, member]) => collect(member, key));
  };
  collect([id, input, tags, notes, answers.map((answer) => answer.parts())]);
  return texts.join("\0");
}

/** Two targets' gap on the listed cases. Nothing without a filter, as the section's summary already gives it. */
export function pairVerdict(set: CaseSet, lines: Line[], { target, against }: Filters): string | undefined {
  const { targets, metrics: [metric], cases, bootstrap = DEFAULT_BOOTSTRAP } = set;
  let { pairs = [] } = set;
  if (lines.length === cases.length && !target && !against) return undefined;
  if (lines.length < cases.length && pairs.length > 0) {
    if (lines.length * targets.length > MOST_VALUES) return undefined;
    // In the cases' own order, so that the resampling does not depend on the list's.
    const listed = lines.toSorted((a, b) => a.position - b.position);
    const scored = targets.map((name, index) => (
      { name, values: Float64Array.from(listed, ({ standings }) => standings[index].value ?? NaN) }
    )).filter(({ values }) => known(values).length > 0);
    pairs = scored.length < 2 ? [] : comparePaired(scored, bootstrap, metric.range).pairs;
  }
  const first = target ?? targets[0];
  const others = targets.filter((name) => name !== first);
  const second = oneOf(against, others) ?? oneOf(set.against, others) ?? others[0];
  const pair = pairs.find(({ a, b }) => [a, b].includes(first) && [a, b].includes(second));
  if (!pair) return undefined;
  const { a, b, delta, pValue, significant, wins, ties, losses } = pair;
  const verdict = significant ? `${delta.mean > 0 ? a : b} is better` : "we cannot tell which is better";
  return `On ${count(wins + ties + losses, "case")}, ${verdict}: ${a} minus ${b} in ${metric.name} is ` +
    `${decimal(delta.mean)} (${range(delta)}, p ${pText(pValue)}).`;
}
