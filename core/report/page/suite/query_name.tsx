import type { VNode } from "preact";
import type { View } from "../history.ts";
import { Name } from "../parts/basics.tsx";
import { Go } from "../parts/links.tsx";
import type { Column } from "../parts/table.tsx";

export interface NamedQuery {
  queryId: string;
  text?: string;
  tags?: string[];
}

export const QUERY_COLUMN = "query";

/** The first column of a table of queries, whose cells open them. */
export function queryColumn(view: View): Column<NamedQuery> {
  return {
    title: QUERY_COLUMN,
    cell: (query) => <QueryName query={query} view={view} />,
    sortBy: ({ queryId }) => queryId,
  };
}

function QueryName({ query: { queryId, text }, view }: { query: NamedQuery; view: View }): VNode {
  const item = [queryId];
  return (
    <>
      <Go to={{ view: view.name, item, filters: view.filters }} onFollow={() => view.open(item)}>
        <Name>{queryId}</Name>
      </Go>
      {text !== undefined && text !== queryId && <span class="question" dir="auto">{text}</span>}
    </>
  );
}

export function captionOf({ queryId, tags = [] }: NamedQuery): string {
  return [`Query ${queryId}`, ...tags].join(" · ");
}
