import { searchIn } from "../../core/matching/text.ts";
import type { Row } from "../../core/sections/sweep/row.ts";

/** Looks for the snippets in the tool results, as the model saw them. An error is no result. */
export function recallOf(
  wanted: readonly string[] | undefined,
  { status, transcript }: Pick<Row, "status" | "transcript">,
): Pick<Row, "snippets" | "context_recall"> {
  if (!wanted) return { snippets: undefined, context_recall: undefined };
  if (status === "infra_error") return { snippets: undefined, context_recall: null };
  const results = (transcript ?? []).filter((message) => message.role === "tool" && !message.is_error);
  const readings = new Set(results.flatMap(({ content }) => [content, unescaped(content)]));
  const searches = [...readings].map((text) => searchIn(text, false));
  const snippets = wanted.map((text) => ({ text, found: searches.some((has) => has(text)) }));
  return { snippets, context_recall: snippets.filter(({ found }) => found).length / snippets.length };
}

/** Most results are JSON, which may have been cut and so cannot be parsed. */
function unescaped(text: string): string {
  return text.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/g, (escape) => JSON.parse(`"${escape}"`));
}
