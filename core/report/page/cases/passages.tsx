import type { ComponentChildren, VNode } from "preact";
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
export function Passages(
  { ranking: { top, missed = [], allMissed }, other, isLater, level, cutoff }: PassagesProps,
): VNode {
  if (!top) return <Note>This result does not hold the ranking. Run it again with --explain and the case's id.</Note>;
  const drawHit = (hit: Hit, index: number): VNode => {
    const tone = isRelevant(hit.grade ?? 0, level) && !hit.repeat ? "good" : hit.around?.cut && "warning";
    const move = hit.repeat ? "a repeat, which gains nothing" : other?.top && moveOf(hit, index + 1, other, isLater);
    return (
      <li key={index} class={tone} data-cutoff={index === cutoff ? `below the top ${cutoff}` : undefined}>
        <Passage hit={hit} rank={index + 1} remark={move}>
          {hit.grade !== null && <Badge tone={tone}>grade {hit.grade}</Badge>}
        </Passage>
      </li>
    );
  };
  return (
    <>
      <h4>Passages</h4>
      {top.length === 0 ? <Note tone="warning">Nothing was retrieved.</Note> : <ol class="hits">{top.map(drawHit)}</ol>}
      {missed.length > 0 && <h4>Missed: {missCounts({ missed, allMissed }).join(", ")}</h4>}
      {missed.length > 0 && (
        <ul class="hits">
          {missed.map((miss, index) => (
            <li key={index} class={miss.rank === null ? "bad" : "warning"}>
              <Passage hit={miss} rank={miss.rank} remark={whyMissed(miss)}>
                <Badge>grade {miss.grade}</Badge>
              </Passage>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

/** The earlier ranking marks only the hits that left the top. */
function moveOf(
  hit: Hit,
  rank: number,
  { top = [], missed = [] }: QueryEvidence,
  isLater: boolean,
): string | undefined {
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

function Passage(
  { hit, rank, remark, children }: { hit: Hit; rank: number | null; remark?: string; children: ComponentChildren },
): VNode {
  return (
    <div class="hit">
      <p class="hit-head">
        <span class="muted">{rank ?? "–"}</span> <b>{hit.id}</b> {children} <small>{remark}</small>
      </p>
      {hit.around ? drawAround(hit.around) : hit.excerpt && <LongText text={hit.excerpt} />}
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
