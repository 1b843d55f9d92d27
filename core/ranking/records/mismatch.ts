import { quote } from "../../base/error.ts";
import type { PlacedRun } from "../scan/placement.ts";
import type { Qrels } from "./qrels.ts";

/** With this many queries and no judged id retrieved, the files do not belong together. */
const ENOUGH_QUERIES = 5;
const SAMPLED_QUERIES = 1000;

const CHUNK_SUFFIX = /(?:#.*|(?:::?|[_-])(?:chunk|part|p|c)?[_-]?\d+)$/i;

/** Ways in which one id is written differently. `plain` undoes each. */
const CAUSES: { plain(id: string): string; remedy: string }[] = [
  {
    plain: (id) => id.replace(/^(\d+)\.0+$/, "$1"),
    remedy: "One file has its ids as decimals, as pandas saves a column with a gap. Save them as text.",
  },
  {
    plain: (id) => id.replace(CHUNK_SUFFIX, ""),
    remedy: "These look like chunks and their documents. To score a run's chunks against document labels, use " +
      "--doc-id-pattern (docIdPattern), as in '^(.*)#', or --doc-id (docId).",
  },
  {
    plain: (id) => id.replace(/^0+(?=\d+$)/, ""),
    remedy: "One file has lost the leading zeros. Save the ids as text.",
  },
  { plain: (id) => id.trim().toLowerCase(), remedy: "They differ in case or spaces. Write them alike." },
  {
    plain: (id) => id.replace(/^.*[/\\]/, ""),
    remedy: "One file has folders in its ids. Write them alike, or use --doc-id-pattern '([^/]*)$' (docIdPattern).",
  },
  {
    plain: (id) => id.replace(/\.[a-z]\w{1,3}$/i, ""),
    remedy: "One file has extensions in its ids. Write them alike.",
  },
];

/** Why the run's ids cannot be matched with the labels', if they cannot. */
export function idFault(run: PlacedRun, qrels: Qrels): string | undefined {
  const hasMatch = run.ranks.some((rank) => rank > 0);
  if (qrels.kind === "snippets") return hasMatch ? undefined : noSnippetHeld(run, qrels);
  return joinedIds(run, qrels, ",;|") ?? joinedIds(run, qrels, " \n") ??
    (hasMatch ? undefined : noSharedId(run, qrels));
}

function noSnippetHeld(run: PlacedRun, { name, starts, docs }: Qrels): string | undefined {
  const answered = [...run.hitCounts.keys()].filter((query) =>
    run.hitCounts[query] > 0 && starts[query + 1] > starts[query]
  );
  if (answered.length < ENOUGH_QUERIES) return undefined;
  const [query] = answered;
  return `no hit holds any snippet: the run has ${quote(run.topOf(query)[0].excerpt ?? "")} and ${name} has ` +
    `${quote(docs.text(starts[query]))}. A snippet must be words copied from a document, and shorter than a chunk.`;
}

function noSharedId(run: PlacedRun, qrels: Qrels): string | undefined {
  const { queries, starts, grades, keys } = qrels;
  const judged = new Set(Array.from(grades, (_, at) => keys.text(at)));
  const retrieved = new Set<string>();
  let scored = 0;
  for (let query = 0; query < queries.count; query++) {
    scored += Number(grades.subarray(starts[query], starts[query + 1]).some((grade) => grade > 0));
    if (retrieved.size >= 10 * SAMPLED_QUERIES) continue;
    for (const { id } of run.topOf(query)) retrieved.add(id);
  }
  if (retrieved.size === 0 || !judged.isDisjointFrom(retrieved)) return undefined;
  const fault = (hit: string, label: string, remedy: string): string =>
    `no retrieved id is a judged id: the run has ${quote(hit)} and ${qrels.name} has ${quote(label)}. ${remedy}`;
  for (const { plain, remedy } of CAUSES) {
    const hit = retrieved.values().find((id) => judged.has(plain(id)));
    if (hit !== undefined) return fault(hit, plain(hit), remedy);
    const label = judged.values().find((id) => retrieved.has(plain(id)));
    if (label !== undefined) return fault(plain(label), label, remedy);
  }
  if (scored < ENOUGH_QUERIES) return undefined;
  return fault(
    retrieved.values().next().value!,
    keys.text(0),
    "If the run has chunks, name their documents with --doc-id or --doc-id-pattern (docId, docIdPattern). " +
      `Or else check that both files are of one corpus, and were read rightly (${run.format}; ${qrels.format}).`,
  );
}

/** A cell such as "a.md, b.md" may be one id or two. It is refused if the run has a part, and no such joined id. */
function joinedIds(run: PlacedRun, { name, isTable, queries, starts, keys }: Qrels, marks: string): string | undefined {
  const separator = new RegExp(`[${marks}]`);
  const bytes = keys.bytes.subarray(0, keys.bounds[keys.count]);
  if (!isTable || ![...marks].some((mark) => bytes.includes(mark.charCodeAt(0)))) return undefined;
  let suspect: string | undefined;
  for (let query = 0; query < queries.count; query++) {
    const retrieved = run.topOf(query).map(({ id }) => id);
    if (retrieved.some((id) => separator.test(id))) return undefined;
    for (let at = starts[query]; at < starts[query + 1]; at++) {
      const parts = keys.text(at).split(separator).map((part) => part.replace(/^[\s['"]+|[\s\]'"]+$/g, ""));
      if (parts.length === 1) continue;
      if (run.ranks[at] > 0) return undefined;
      if (parts.some((part) => retrieved.includes(part))) suspect ??= keys.text(at);
    }
  }
  return suspect && `the label ${quote(suspect)} in ${name} is ambiguous: it is one cell, and the run has a part of ` +
      'it as an id. Give each id a row, or write the cell as a JSON list such as ["a", "b"].';
}
