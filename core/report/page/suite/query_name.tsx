import type { VNode } from "preact";
import type { View } from "../history.ts";
import { Name } from "../parts/basics.tsx";
import { Go } from "../parts/links.tsx";

export interface NamedQuery {
  queryId: string;
  text?: string;
  tags?: string[];
}

/** The first cell of a query's row, which opens it. */
export function QueryName({ query: { queryId, text }, view }: { query: NamedQuery; view: View }): VNode {
  const item = [queryId];
  return (
    <>
      <Go to={{ view: view.name, item, filters: view.filters }} onFollow={() => view.open(item)}>
        <Name>{queryId}</Name>
      </Go>
      {text !== undefined && text !== queryId && <span class="question muted" dir="auto">{text}</span>}
    </>
  );
}

export function captionOf({ queryId, tags = [] }: NamedQuery): string {
  return [`Query ${queryId}`, ...tags].join(" · ");
}
