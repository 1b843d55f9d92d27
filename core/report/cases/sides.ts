// What is shown of an answer, alone or beside another.

import { isRelevant } from "../../ranking/ranking.ts";
import { missCounts, whyMissed } from "../../results/retrieval/explain.ts";
import type { QueryEvidence } from "../../results/retrieval/result.ts";
import { cutoffOf } from "../../results/retrieval/scores.ts";
import { type Answer, type CaseSet, checked, type Entry, metricOf, type Part, type ShownCase } from "./model.ts";
import { valueText } from "./standing.ts";

export const STORED = "stored baseline";

/** A stored ranking of this length may have been cut short. */
const STORED_HITS = 10;

type Hit = Required<QueryEvidence>["top"][number];

export interface Side {
  answer: Answer;
  /** Whether it passed, and its values. */
  badges: Entry[];
  parts: (Part & { lists: { kind: "marks" | "hits" | "steps"; title: string; entries: Entry[] }[] })[];
}

/** What is known of a case in the stored baseline, if the target has fallen since. */
export function storedAnswer(set: CaseSet, one: ShownCase, target: string): Answer | undefined {
  const falls = one.falls?.filter((fall) => fall.target === target) ?? [];
  if (falls.length === 0) return undefined;
  const was = falls.find(({ was }) => was)?.was;
  const values = { ...was?.values, ...Object.fromEntries(falls.map(({ metric, before }) => [metric, before])) };
  const passed = was?.passed ??
    (falls.some(({ metric, before }) => metricOf(set, metric).isPassRate && before === 1) || null);
  return {
    repeat: 1,
    parts: () => [{ facts: ["Its answer was not stored."] }],
    ...was,
    target: STORED,
    passed,
    values,
  };
}

/** Marks each hit with its rank in `other`. `isLater` means that `answer` is the newer of the two. */
export function sideOf(
  answer: Answer,
  other: Answer | undefined,
  { set, one, metric, isLater }: { set: CaseSet; one: ShownCase; metric: string; isLater: boolean },
): Side {
  const { passed, fault, values } = answer;
  const cutoff = cutoffOf(metric);
  const measured = set.metrics.filter(({ name, isPassRate }) =>
    !isPassRate && Number.isFinite(values[name]) &&
    (name === metric || one.falls?.some((fall) => fall.metric === name))
  );
  const badges = [
    ...passed === null ? [] : [checked(passed)],
    ...fault ? [{ badge: fault.text, tone: fault.tone }] : [],
    ...measured.map((one) => ({ badge: `${one.name} ${valueText(values[one.name]!, one)}` })),
  ];
  const otherParts = other?.parts();
  const parts = answer.parts().map((part, at) => {
    const { checks = [], steps = [], passages = { top: [] } } = part;
    const { top, missed = [] } = passages;
    const beside = otherParts?.[at]?.passages;
    const hits = top?.map((hit, index): Entry => ({
      ...hitEntry(hit, index + 1),
      tone: isRelevant(hit.grade ?? 0, set.level) && !hit.repeat ? "good" : hit.around?.cut && "warning",
      remark: hit.repeat ? "a repeat, which gains nothing" : beside?.top && moveOf(hit, index + 1, beside, isLater),
      divider: index === cutoff ? `below the top ${cutoff}` : undefined,
    })) ?? [{ text: "Not stored. Run it again with --explain and this case's id." }];
    if (part.passages && hits.length === 0) hits.push({ tone: "warning", text: "Nothing was retrieved." });
    const misses = missed.map((miss): Entry => (
      { ...hitEntry(miss, miss.rank), tone: miss.rank === null ? "bad" : "warning", remark: whyMissed(miss) }
    ));
    const lists = [
      { kind: "marks", title: "Checks", entries: checks },
      { kind: "hits", title: "Passages", entries: hits },
      { kind: "hits", title: `Missed: ${missCounts(passages).join(", ")}`, entries: misses },
      { kind: "steps", title: "Transcript", entries: steps },
    ] as const;
    return { ...part, lists: lists.filter(({ entries }) => entries.length > 0) };
  });
  return { answer, badges, parts };
}

function hitEntry({ id, chunk, grade, excerpt: text, around }: Hit, rank: number | null): Entry {
  const name = `${rank === null ? "" : `${rank}. `}${id}${chunk && chunk !== id ? ` (${chunk})` : ""}`;
  return { name, badge: grade === null ? "" : `grade ${grade}`, text, around };
}

/** The earlier ranking marks only the hits that left the top. */
function moveOf(hit: Hit, rank: number, other: QueryEvidence, isLater: boolean): string | undefined {
  const { top = [], missed = [] } = other;
  // A hit with no id is named after its rank, so only its text tells it from the others.
  const keyOf = ({ id, excerpt }: Hit): string | undefined => /^#\d+$/.test(id) ? excerpt : id;
  if (keyOf(hit) === undefined) return undefined;
  const position = top.findIndex((one) => keyOf(one) === keyOf(hit));
  const miss = missed.find(({ id }) => id === hit.id);
  const otherRank = position >= 0 ? position + 1 : miss?.rank;
  const isAbsent = miss !== undefined || top.length < STORED_HITS;
  if (!isLater && position >= 0) return undefined;
  if (!isLater) return otherRank ? `↓ to ${otherRank}` : isAbsent ? "↓ out" : `↓ not in the top ${top.length}`;
  if (!otherRank) return isAbsent ? "↑ new" : `↑ new in the top ${top.length}`;
  return otherRank === rank ? "same" : `${otherRank > rank ? "↑" : "↓"} from ${otherRank}`;
}
