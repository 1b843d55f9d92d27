import { posix } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { count } from "../../core/base/text.ts";
import type { Source } from "../../core/input/source.ts";
import type { Complete } from "../../core/llm/types.ts";
import { comparable, singleSpaced } from "../../core/matching/text.ts";
import { snippetOf, snippetSearch } from "../../core/ranking/records/snippets.ts";
import { readCorpus } from "../../core/ranking/records/texts.ts";
import { csvOf, headerOf } from "../../core/results/retrieval/sheet.ts";
import { askForJson, fence, FENCE_RULE, objectSchema } from "../../core/scorers/judge/asking.ts";
import { MODEL_LABELLED } from "../../core/scores/table.ts";
import { shuffled } from "../../core/stats/digest.ts";
import { variablesJudge } from "../providers/judge_variables.ts";
import { Judge } from "../run/judge.ts";
import type { Session } from "../run/session.ts";

/** A model that needs more passages than this for each case is not up to the job. */
const TRIES_PER_CASE = 3;

/** Bounds in characters. A shorter quote is in too many chunks, and a longer one is cut by their edges. */
const QUOTE = { least: 15, most: 250 };
const PASSAGE = { least: 100, most: 1200 };

/** Ends at white space where there is any. */
const PART = new RegExp(`\\S.{0,${PASSAGE.most - 1}}(?=\\s|$)|\\S{1,${PASSAGE.most}}`, "gsu");

const TASK = [
  "You write test questions for a search engine. From the passage, copy one short quote, word for word, that states " +
  `a fact: at most one sentence, of under ${QUOTE.most} characters.`,
  "Then write the question that a user who has not seen the passage would ask, and that the quote answers. Use the " +
  "passage's language and your own words. Name the subject, and never mention the passage.",
  FENCE_RULE,
  'Reply with only this JSON object: {"quote": "...", "question": "..."}',
].join("\n\n");
const SCHEMA = objectSchema({ quote: { type: "string" }, question: { type: "string" } });

interface Passage {
  /** Its document's id. */
  source: string;
  text: string;
}

type Drafted = Passage & { question: string; quote: string };

/** Asks the judge's model for up to `total` questions on the corpus, each with the quote that answers it, and says why others were dropped. */
export async function draft(
  corpus: Source,
  total: number,
  seed: number,
  session: Session,
): Promise<{ kept: Drafted[]; dropped: string[] }> {
  const documents: Passage[][] = [];
  await readCorpus(corpus, (id, text) => documents.push(passagesOf(id, text)), session.context);
  const waiting = spread(documents, seed).slice(0, TRIES_PER_CASE * total);
  if (waiting.length === 0) throw new InputError(`${corpus.name}: no document is long enough to ask about. Add some.`);

  const judge = await Judge.recorded(variablesJudge(), session);
  const kept: Drafted[] = [];
  const dropped: string[] = [];
  // In rounds, so that what is asked and kept does not depend on which reply comes first.
  while (kept.length < total && waiting.length > 0) {
    const { answers } = await judge.askEach(waiting.splice(0, total - kept.length), draftOne);
    const reason = judge.error?.replace(/\.$/, "");
    if (reason) {
      throw new InputError(`stopped before the sheet was done: ${reason}. Add --reuse to keep the replies so far.`);
    }
    for (const drafted of answers) {
      const fault = drafted ? faultOf(drafted, kept) : "the reply could not be used";
      if (fault) dropped.push(fault);
      else kept.push(drafted!);
    }
    session.display.status(`${kept.length} of ${count(total, "case")} drafted`, kept.length === total || !waiting[0]);
  }
  return { kept, dropped };
}

async function draftOne(passage: Passage, complete: Complete): Promise<Drafted | undefined> {
  const turns = [{ role: "system", text: TASK }, { role: "user", text: fence("passage", passage.text) }] as const;
  const reading = await askForJson<Drafted>(complete, { turns, jsonSchema: SCHEMA, temperature: 0 }, (json) => {
    const [quote, question] = [json.quote, json.question].map((text) =>
      typeof text === "string" ? singleSpaced(text.trim()) : ""
    );
    return quote && question
      ? { value: { ...passage, quote, question } }
      : { problem: "it lacks a quote or a question" };
  });
  return reading.value;
}

/** A document's paragraphs, joined into passages. */
function passagesOf(source: string, text: string): Passage[] {
  const texts: string[] = [];
  for (const part of text.split(/\n\s*\n/).flatMap((paragraph) => paragraph.match(PART) ?? [])) {
    const fits = texts.length > 0 && texts.at(-1)!.length + part.length < PASSAGE.most;
    texts.push(fits ? `${texts.pop()}\n\n${part}` : part);
  }
  return texts.filter((text) => text.length >= PASSAGE.least).map((text) => ({ source, text }));
}

/** In the seed's order, with one passage of every document before a second of any. */
function spread(documents: readonly Passage[][], seed: number): Passage[] {
  return shuffled(documents, ([first]) => [seed, first?.source])
    .flatMap((passages) => [...shuffled(passages, ({ source, text }) => [seed, source, text]).entries()])
    .sort(([round], [other]) => round - other).map(([, passage]) => passage);
}

/** Why a drafted case cannot be kept beside the `kept` ones, if it cannot. */
function faultOf({ question, quote, text }: Drafted, kept: readonly Drafted[]): string | undefined {
  if (!snippetSearch(text)(snippetOf(quote))) return "the quote is not in the passage";
  if (quote.length < QUOTE.least || quote.length > QUOTE.most) return "the quote is too short or long";
  if (repeats(question, quote) || repeats(quote, question)) return "the question gives the quote away";
  const isCopy = (other: Drafted): boolean =>
    (repeats(question, other.question) && repeats(other.question, question)) || repeats(other.quote, quote);
  return kept.some(isCopy) ? "it is a near copy of another" : undefined;
}

/** Whether `whole` holds three quarters of the five-character runs of `part`. That needs no list of a language's words. */
function repeats(whole: string, part: string): boolean {
  const [searched, wanted] = [whole, part].map((text) => comparable(text, false));
  const runs = Array.from({ length: Math.max(1, wanted.length - 4) }, (_, at) => wanted.slice(at, at + 5));
  return runs.filter((run) => searched.includes(run)).length >= 0.75 * runs.length;
}

export function sheetOf(cases: readonly Drafted[]): string {
  const rows = cases.map(({ question, quote, source }, index) => {
    const folder = posix.dirname(source);
    const tags = folder === "." ? [MODEL_LABELLED] : [folder.replace(/[,;|]/g, " "), MODEL_LABELLED];
    return [`q${index + 1}`, question, quote, source, tags.join(", ")];
  });
  return [headerOf(["id", "question", "snippet", "source", "tags"]), ...csvOf(rows)].join("");
}
