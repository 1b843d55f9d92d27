import { InputError } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import { canBeReadTwice, isFolder, type Source } from "../../input/source.ts";
import { comparable } from "../../matching/text.ts";
import { isCutByEdge, type Snippet, snippetOf, snippetSearch } from "../../ranking/records/snippets.ts";
import { readCorpus } from "../../ranking/records/texts.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { strayLine } from "./explain.ts";
import type { QuerySet } from "./query_set.ts";
import type { Stray } from "./result.ts";

/** The nearest text takes a search of the whole corpus, so only this many get one. */
const MOST_NEAREST = 20;

/** The snippets that no run found and no document holds, by judgment. They are the label's fault. */
export async function findStrays(
  { qrels, scored }: QuerySet,
  corpus: Source | undefined,
  runs: readonly PlacedRun[],
  context: RunContext,
): Promise<Map<number, Stray>> {
  const strays = new Map<number, Stray>();
  if (qrels.kind !== "snippets" || !corpus || !(isFolder(corpus) || canBeReadTwice(corpus))) return strays;
  const byWord = new Map<string, [judgment: number, Snippet][]>();
  for (const { id, index } of scored) {
    for (let at = qrels.starts[index]; at < qrels.starts[index + 1]; at++) {
      if (qrels.grades[at] <= 0 || runs.some(({ ranks, cut }) => ranks[at] > 0 || cut?.has(at))) continue;
      strays.set(at, { queryId: id, snippet: qrels.docs.text(at) });
      const snippet = snippetOf(qrels.docs.text(at));
      for (const word of keyWords(snippet)) byWord.getOrInsert(word, []).push([at, snippet]);
    }
  }
  if (strays.size === 0) return strays;
  await readCorpus(corpus, (_, text) => {
    const holds = snippetSearch(text);
    for (const word of new Set(wordsOf(text)).add("")) {
      for (const [at, snippet] of byWord.get(word) ?? []) {
        // In a corpus of chunks, a sound snippet may lie across two.
        if (strays.has(at) && (holds(snippet) || isCutByEdge(text, snippet))) strays.delete(at);
      }
    }
  }, context);
  if (strays.size === 0) return strays;
  await addNearest([...strays.values()].slice(0, MOST_NEAREST), corpus, context);
  // To `doctor` they are problems. A run scores them as missed, and says why.
  if (context.onlyValidates) {
    throw new InputError([...strays.values()].map((one) => `${qrels.name}: ${strayLine(one)}`));
  }
  return strays;
}

function wordsOf(text: string): string[] {
  return comparable(text, false).split(" ");
}

/** The longest whole word of each half. A short snippet has "", and is looked for everywhere. */
function keyWords({ words }: Snippet): string[] {
  const inner = words.slice(1, -1);
  const halves = [inner.splice(0, inner.length / 2), inner];
  return halves.map((half) => half.reduce((longest, word) => word.length > longest.length ? word : longest, ""));
}

/** Sets each stray's `nearest`: the equally long passage that shares most of its words, if over half. */
async function addNearest(strays: readonly Stray[], corpus: Source, context: RunContext): Promise<void> {
  const searches = strays.map((stray) => {
    const words = wordsOf(stray.snippet);
    return { stray, own: words, wanted: new Set(words), most: Math.floor(words.length / 2) + 1 };
  });
  await readCorpus(corpus, (id, text) => {
    const words = wordsOf(text);
    for (const search of searches) {
      const { stray, own, wanted } = search;
      const width = own.length;
      let inWindow = 0;
      words.forEach((word, end) => {
        inWindow += Number(wanted.has(word)) - Number(wanted.has(words[end - width]));
        if (inWindow < Math.floor(search.most)) return;
        const stretch = words.slice(Math.max(0, end + 1 - width), end + 1);
        // Words that are also in their place settle a tie.
        const inPlace = stretch.filter((word, at) => word === own[at]).length;
        const likeness = wanted.intersection(new Set(stretch)).size + inPlace / (width + 1);
        if (likeness <= search.most) return;
        search.most = likeness;
        stray.nearest = { id, text: stretch.join(" ") };
      });
    }
  }, context);
}
