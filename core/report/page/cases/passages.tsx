import type { VNode } from "preact";
import type { Tone } from "../../../base/verdict.ts";
import type { Around } from "../../../matching/around.ts";
import { isRelevant } from "../../../ranking/ranking.ts";
import { missCounts, whyMissed } from "../../../results/retrieval/explain.ts";
import type { QueryEvidence } from "../../../results/retrieval/result.ts";
import { Badge, Note } from "../parts/basics.tsx";
import { LongText } from "./answer.tsx";

type Hit = Required<QueryEvidence>["top"][number];

/** A stored ranking that is this long may go on. */
const STORED_HITS = 10;

interface PassagesProps {
  ranking: QueryEvidence;
  /** The ranking beside it, which is the earlier one if `isLater`. */
  other: QueryEvidence | undefined;
  isLater: boolean;
  level: number | undefined;
  cutoff: number;
}

/** What was retrieved and what was missed. Each hit says where the other ranking has it. */
export function Passages({ ranking, other, isLater, level, cutoff }: PassagesProps): VNode {
  const { top, missed = [], allMissed } = ranking;
  if (!top) return <Note>This result does not hold the ranking. Run it again with --explain and the case's id.</Note>;
  const hits = top.map((hit, index) => {
    const tone = isRelevant(hit.grade ?? 0, level) && !hit.repeat ? "good" : hit.around?.cut && "warning";
    const move = hit.repeat ? "a repeat, which gains nothing" : other?.top && moveOf(hit, index + 1, other, isLater);
    return (
      <li key={index} data-cutoff={index === cutoff ? `below the top ${cutoff}` : undefined}>
        {drawHit(hit, index + 1, tone, move)}
      </li>
    );
  });
  return (
    <>
      <h4>Passages</h4>
      {top.length === 0 ? <Note tone="warning">Nothing was retrieved.</Note> : <ol class="stack">{hits}</ol>}
      {missed.length > 0 && <h4>Missed: {missCounts({ missed, allMissed }).join(", ")}</h4>}
      {missed.map((miss) => drawHit(miss, miss.rank, miss.rank === null ? "bad" : "warning", whyMissed(miss)))}
    </>
  );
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

function drawHit({ id, grade, around, excerpt }: Hit, rank: number | null, tone?: Tone, remark?: string): VNode {
  return (
    <div class={`hit ${tone ?? ""}`}>
      <p class="row">
        <span class="muted">{rank ?? "–"}</span> <b>{id}</b>{" "}
        {grade !== null && <Badge tone={tone}>grade {grade}</Badge>}
        <small>{remark}</small>
      </p>
      {around ? drawAround(around) : excerpt && <LongText text={excerpt} />}
    </div>
  );
}

function drawAround({ before, match, after, cut }: Around): VNode {
  return (
    <p class="preview" dir="auto">
      {cut === "start" && <Badge tone="warning">the chunk starts here</Badge>} {before}
      <ins>{match}</ins>
      {after} {cut === "end" && <Badge tone="warning">the chunk ends here</Badge>}
    </p>
  );
}
