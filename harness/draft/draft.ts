import { posix } from "node:path";
import PQueue from "p-queue";
import { InputError } from "../../core/base/error.ts";
import { count } from "../../core/base/text.ts";
import type { Source } from "../../core/input/source.ts";
import { LlmError } from "../../core/llm/failure.ts";
import type { Complete } from "../../core/llm/types.ts";
import { readCorpus } from "../../core/ranking/records/texts.ts";
import { csvOf, headerOf } from "../../core/results/retrieval/sheet.ts";
import { askForJson, fence, FENCE_RULE, objectSchema } from "../../core/scorers/judge/asking.ts";
import { MODEL_LABELLED } from "../../core/scores/table.ts";
import { variablesJudge } from "../providers/judge_variables.ts";
import { USUAL_CONCURRENCY } from "../run/judge.ts";
import { asFailure, type Failure } from "../run/outage.ts";
import type { Session } from "../run/session.ts";
import { type Drafted, faultOf, QUOTE_LENGTH } from "./faults.ts";
import { type Passage, passagesOf, spread } from "./passages.ts";

/** A model that needs more passages than this for each case is not up to the job. */
const TRIES_PER_CASE = 3;

const TASK = [
  "You write test questions for a search engine. From the passage, copy one short quote, word for word, that states " +
  `a fact: at most one sentence, of under ${QUOTE_LENGTH.most} characters.`,
  "Then write the question that a user who has not seen the passage would ask, and that the quote answers. Use the " +
  "passage's language and your own words. Name the subject, and never mention the passage.",
  FENCE_RULE,
  'Reply with only this JSON object: {"quote": "...", "question": "..."}',
].join("\n\n");
const SCHEMA = objectSchema({ quote: { type: "string" }, question: { type: "string" } });

export interface Draft {
  kept: Drafted[];
  /** Why each of the others was dropped. */
  dropped: string[];
}

/** Asks the judge's model for up to `total` questions on the corpus, each with the quote that answers it. */
export async function draft(corpus: Source, total: number, seed: number, session: Session): Promise<Draft> {
  const documents: Passage[][] = [];
  await readCorpus(corpus, (id, text) => documents.push(passagesOf(id, text)), session.context);
  const waiting = spread(documents, seed).slice(0, TRIES_PER_CASE * total);
  if (waiting.length === 0) throw new InputError(`${corpus.name}: no document is long enough to ask about. Add some.`);

  const model = variablesJudge();
  await session.connect([model]);
  const { complete } = session.clientFor(model, 1);
  const queue = new PQueue({ concurrency: session.options.concurrency ?? USUAL_CONCURRENCY });
  const kept: Drafted[] = [];
  const dropped: string[] = [];
  let outage: unknown;
  const ask = (passage: Passage) => async (): Promise<Drafted | undefined> => {
    try {
      return outage ? undefined : await draftOne(passage, complete);
    } catch (error) {
      outage ??= error;
    }
  };
  // In rounds, so that what is asked and kept does not depend on which reply comes first.
  while (kept.length < total && waiting.length > 0) {
    const round = await queue.addAll(waiting.splice(0, total - kept.length).map(ask));
    if (outage) throw outage instanceof InputError ? outage : stopped(model.id, asFailure(outage));
    for (const drafted of round) {
      const fault = drafted ? faultOf(drafted, kept) : "the reply could not be used";
      if (fault) dropped.push(fault);
      else kept.push(drafted!);
    }
    session.display.status(`${kept.length} of ${count(total, "case")} drafted`, kept.length === total || !waiting[0]);
  }
  return { kept, dropped };
}

function stopped(model: string, failure: Failure): InputError {
  const remedy = failure instanceof LlmError ? " Check EVALSMITH_JUDGE_BASE_URL and EVALSMITH_JUDGE_MODEL." : "";
  return new InputError(
    `${model} stopped before the sheet was done: ${failure.message.replace(/\.$/, "")}.${remedy} ` +
      "Add --reuse to keep the replies so far.",
  );
}

async function draftOne(passage: Passage, complete: Complete): Promise<Drafted | undefined> {
  const turns = [{ role: "system", text: TASK }, { role: "user", text: fence("passage", passage.text) }] as const;
  const reading = await askForJson<Drafted>(complete, { turns, jsonSchema: SCHEMA, temperature: 0 }, (json) => {
    const [quote, question] = [json.quote, json.question].map((text) =>
      typeof text === "string" ? text.trim().replace(/\s+/g, " ") : ""
    );
    return quote && question
      ? { value: { ...passage, quote, question } }
      : { problem: "it lacks a quote or a question" };
  });
  return reading.value;
}

export function sheetOf(cases: readonly Drafted[]): string {
  const rows = cases.map(({ question, quote, source }, index) => {
    const folder = posix.dirname(source);
    const tags = folder === "." ? [MODEL_LABELLED] : [folder.replace(/[,;|]/g, " "), MODEL_LABELLED];
    return [`q${index + 1}`, question, quote, source, tags.join(", ")];
  });
  return [headerOf(["id", "question", "snippet", "source", "tags"]), ...csvOf(rows)].join("");
}
