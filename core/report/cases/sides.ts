// What is shown of an answer, alone or beside another.

import { isRelevant } from "../../ranking/ranking.ts";
import { missCounts, whyMissed } from "../../results/retrieval/explain.ts";
import type { QueryEvidence } from "../../results/retrieval/result.ts";
import { cutoffOf } from "../../results/retrieval/scores.ts";
import { type Answer, type CaseSet, checked, type Entry, metricOf, type Part, type ShownCase } from "./model.ts";
import { fallsOf, valueText } from "./standing.ts";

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
  const falls = fallsOf(one, target);
  if (falls.length === 0) return undefined;
  const kept = falls.find(({ was }) => was)?.was;
  const was = kept && set.stored?.(kept as never);
  const values = { ...was?.values, ...Object.fromEntries(falls.map(({ metric, before }) => [metric, before])) };
  const passed = was?.passed ??
    (falls.some(({ metric, before }) => metricOf(set, metric).isPassRate && before === 1) || null);
  const parts = (): Part[] => [{ facts: ["Its answer was not stored."] }];
  return { repeat: 1, parts, ...was, target: STORED, passed, values };
}

/** One answer, or an earlier and a later one, with each hit marked by its rank in the other. */
export function sidesOf(set: CaseSet, one: ShownCase, metric: string, later: Answer, earlier?: Answer): Side[] {
  const cutoff = cutoffOf(metric);
  const measured = set.metrics.filter(({ name, isPassRate }) =>
    !isPassRate && (name === metric || one.falls?.some((fall) => fall.metric === name))
  );
  const sideOf = (answer: Answer, otherParts: Part[] = []): Side => {
    const { passed, fault, values } = answer;
    const badges = [
      ...passed === null ? [] : [checked(passed)],
      ...fault ? [{ badge: fault.text, tone: fault.tone }] : [],
      ...measured.filter(({ name }) => Number.isFinite(values[name]))
        .map((one) => ({ badge: `${one.name} ${valueText(values[one.name]!, one)}` })),
    ];
    return { answer, badges, parts: answer.parts().map((part, at) => listed(part, otherParts[at], answer === later)) };
  };
  const listed = (part: Part, { passages: beside }: Part = {}, isLater: boolean): Side["parts"][number] => {
    const { checks = [], steps = [], passages = { top: [] } } = part;
    const hits = passages.top?.map((hit, index): Entry => ({
      ...hitEntry(hit, index + 1),
      tone: isRelevant(hit.grade ?? 0, set.level) && !hit.repeat ? "good" : hit.around?.cut && "warning",
      remark: hit.repeat ? "a repeat, which gains nothing" : beside?.top && moveOf(hit, index + 1, beside, isLater),
      divider: index === cutoff ? `below the top ${cutoff}` : undefined,
    })) ?? [{ text: "Not stored. Run it again with --explain and this case's id." }];
    if (part.passages && hits.length === 0) hits.push({ tone: "warning", text: "Nothing was retrieved." });
    const misses = (passages.missed ?? []).map((miss): Entry => (
      { ...hitEntry(miss, miss.rank), tone: miss.rank === null ? "bad" : "warning", remark: whyMissed(miss) }
    ));
    const lists = [
      { kind: "marks", title: "", entries: checks },
      { kind: "hits", title: "Passages", entries: hits },
      { kind: "hits", title: `Missed: ${missCounts(passages).join(", ")}`, entries: misses },
      { kind: "steps", title: "Transcript", entries: steps },
    ] as const;
    return { ...part, lists: lists.filter(({ entries }) => entries.length > 0) };
  };
  return earlier ? [sideOf(earlier, later.parts()), sideOf(later, earlier.parts())] : [sideOf(later)];
}

function hitEntry({ id, chunk, grade, excerpt: text, around }: Hit, rank: number | null): Entry {
  const name = `${rank === null ? "" : `${rank}. `}${id}${chunk && chunk !== id ? ` (${chunk})` : ""}`;
  return { name, badge: grade === null ? "" : `grade ${grade}`, text, around };
}

/** The earlier ranking marks only the hits that left the top. */
function moveOf(hit: Hit, rank: number, other: QueryEvidence, isLater: boolean): string | undefined {
  const { top = [], missed = [] } = other;
  // A hit with no id is named after its rank, and some stores make ids anew on each run, so its text counts too.
  const hasId = !/^#\d+$/.test(hit.id);
  if (!hasId && hit.excerpt === undefined) return undefined;
  const byId = top.findIndex(({ id }) => hasId && id === hit.id);
  const position = byId >= 0 ? byId : top.findIndex(({ excerpt }) => excerpt && excerpt === hit.excerpt);
  const miss = missed.find(({ id }) => id === hit.id);
  const otherRank = position >= 0 ? position + 1 : miss?.rank;
  const isAbsent = miss !== undefined || top.length < STORED_HITS;
  if (!isLater && position >= 0) return undefined;
  if (!isLater) return otherRank ? `↓ to ${otherRank}` : isAbsent ? "↓ out" : `↓ not in the top ${top.length}`;
  if (!otherRank) return isAbsent ? "↑ new" : `↑ new in the top ${top.length}`;
  return otherRank === rank ? "same" : `${otherRank > rank ? "↑" : "↓"} from ${otherRank}`;
}
