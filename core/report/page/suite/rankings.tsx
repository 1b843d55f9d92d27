import type { ComponentChildren, VNode } from "preact";
import { whyMissed } from "../../../results/retrieval/explain.ts";
import { Badge, Name, Note } from "../parts/basics.tsx";
import { type Hit, isGain, type Miss, moveOf, type Ranking, tallyOf } from "./moves.ts";

export interface RankingSide {
  name: string;
  ranking: Ranking | undefined;
}

interface RankingsProps {
  /** One ranking, or the one to compare with and then the one in question. */
  sides: readonly RankingSide[];
  /** The lowest grade that is relevant. */
  level: number | undefined;
  /** The k of the metric that the reader came for. */
  cutoff: number | undefined;
}

/** A query's hits and what it missed. Of two rankings, each is marked with where the other has the document. */
export function Rankings({ sides, level, cutoff }: RankingsProps): VNode {
  if (sides.every(({ ranking }) => !ranking)) {
    return <Note>This result does not hold the query's ranking. Run it again with --explain and the query's id.</Note>;
  }
  const column = ({ name, ranking }: RankingSide, index: number): VNode => {
    const other = sides.length === 2 ? sides[1 - index].ranking : undefined;
    const mark = (id: string, rank: number): VNode | undefined => {
      const move = other && moveOf(id, rank, other, index === 1);
      return move && <span class={`move ${move.direction}`}>{move.text}</span>;
    };
    return (
      <div key={index} class="ranking" role="group" aria-label={name}>
        <div>
          <h3>
            <Name>{name}</Name>
          </h3>
          {ranking && <p class="muted">{tallyOf(ranking, level)}</p>}
        </div>
        {ranking
          ? <Hits hits={ranking.top} level={level} cutoff={cutoff} mark={mark} />
          : <Note>It was not stored.</Note>}
        <div class="stack">{ranking && <Missed missed={ranking.missed} />}</div>
      </div>
    );
  };
  return <div class={`rankings ${sides.length > 1 ? "two" : ""}`}>{sides.map(column)}</div>;
}

interface HitsProps {
  hits: readonly Hit[];
  level: number | undefined;
  cutoff: number | undefined;
  mark(id: string, rank: number): ComponentChildren;
}

function Hits({ hits, level, cutoff, mark }: HitsProps): VNode {
  if (hits.length === 0) return <Note tone="warning">Nothing was retrieved.</Note>;
  return (
    <ol class="hits">
      {hits.map((hit, index) => {
        const tone = isGain(hit, level) ? "good" : undefined;
        return (
          <li
            key={index}
            class={tone}
            data-cutoff={index === cutoff ? `below the top ${cutoff}` : undefined}
          >
            <Document {...hit} rank={index + 1}>
              {hit.grade === null ? <small>unjudged</small> : <Badge tone={tone}>grade {hit.grade}</Badge>}
              {hit.repeat ? <span class="move">a repeat, which gains nothing</span> : mark(hit.id, index + 1)}
            </Document>
          </li>
        );
      })}
    </ol>
  );
}

function Missed({ missed }: { missed: readonly Miss[] }): VNode | null {
  if (missed.length === 0) return null;
  return (
    <>
      <h4>Missed</h4>
      <ul class="hits">
        {missed.map((miss, index) => (
          <li key={index} class={miss.rank === null ? "bad" : "warning"}>
            <Document {...miss}>
              <Badge>grade {miss.grade}</Badge>
              <span class="why">{whyMissed(miss)}</span>
            </Document>
          </li>
        ))}
      </ul>
    </>
  );
}

function Document({ id, rank, excerpt, children }: Hit & { rank: number | null; children: ComponentChildren }): VNode {
  return (
    <div class="hit">
      <span class="place">{rank ?? "–"}</span>
      <p class="hit-head">
        <b>
          <Name>{id}</Name>
        </b>{" "}
        {children}
      </p>
      {excerpt && <p class="excerpt" dir="auto">{excerpt}</p>}
    </div>
  );
}
