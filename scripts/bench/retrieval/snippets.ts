import { Random } from "../../../core/stats/random.ts";
import { cachedInput } from "../peers.ts";
import { writeLines } from "./inputs.ts";

const HITS = 10;
const TEXT_LENGTH = 1000;
const SNIPPET_LENGTH = 60;
const WORDS = "The refund of a plan is sent to your card within days after we close an invoice for each workspace"
  .split(" ");

/** Labels and a run as JSONL. Of each query's two snippets, one is in a hit and the other in none. */
export async function snippetFiles(queries: number, { isTypeset = false } = {}): Promise<string[]> {
  const words = new Uint32Array(200_000);
  new Random(1).fill(words);
  const ascii = Array.from(words, (word) => WORDS[word % WORDS.length]).join(" ");
  const prose = isTypeset ? ascii.replaceAll("plan", "café’s plan") : ascii;
  const textOf = (query: number, hit: number): string => {
    const start = (query * HITS + hit) * 7919 % (prose.length - TEXT_LENGTH);
    return prose.slice(start, start + TEXT_LENGTH);
  };
  const file = (name: string, record: (query: number) => unknown): Promise<string> =>
    cachedInput(
      `snippets-${queries}-${isTypeset ? "typeset-" : ""}${name}.jsonl`,
      (path) => writeLines(path, Array(queries).keys().map((query) => `${JSON.stringify(record(query))}\n`)),
    );
  return [
    await file("labels", (query) => ({
      id: `q${query}`,
      question: `What does question ${query} ask?`,
      snippets: [textOf(query, query % HITS).slice(400, 400 + SNIPPET_LENGTH), `a passage that no hit of ${query} has`],
    })),
    await file("run", (query) => ({
      query_id: `q${query}`,
      retrieved: Array.from({ length: HITS }, (_, hit) => ({ id: `c${query}-${hit}`, text: textOf(query, hit) })),
    })),
  ];
}
