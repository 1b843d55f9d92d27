import type { Command } from "commander";
import { InputError } from "../core/base/error.ts";
import { count } from "../core/base/text.ts";
import { type FieldMap, pathSource, type Source } from "../core/input/source.ts";
import type { RunSource, Scoring } from "../core/results/retrieval/job.ts";
import { choiceFlag, FIELDS_FLAG, optionalSource, repeated } from "./command.ts";

export interface ReadingFlags extends Pick<Scoring, "orderBy" | "docId" | "docText" | "docIdPattern" | "count"> {
  fields?: FieldMap;
  queries?: string;
  corpus?: string[];
}

/** The flags that say how to read runs and their text, which `retrieval` and `pool` share. */
export function defineReadingFlags(command: Command): Command {
  return command
    .addOption(choiceFlag("--order-by <column>", "what orders a run (default: score)", ["score", "rank"]))
    .option(...FIELDS_FLAG)
    .option("--doc-id <path>", "the field of a hit that names its document, such as metadata.source")
    .option("--doc-text <path>", "the field of a hit that holds its text")
    .option("--doc-id-pattern <regex>", "the part of a hit's id that names its document, such as '^(.*)#'")
    .addOption(choiceFlag("--count <unit>", "what k counts (default: chunks)", ["chunks", "documents"]))
    .option("--queries <file>", "the queries' text and tags")
    .option("--corpus <path>", "a file or folder of documents; give it once, or once for each run", repeated);
}

export function readingOf(
  { orderBy, docId, docText, docIdPattern, count, queries, corpus }: ReadingFlags,
): Omit<ReadingFlags, "queries" | "corpus"> & { queries?: Source; corpus?: Source } {
  const shared = corpus?.length === 1 ? corpus[0] : undefined;
  return {
    orderBy,
    docId,
    docText,
    docIdPattern,
    count,
    queries: optionalSource(queries),
    corpus: optionalSource(shared),
  };
}

/** Each run, with its own corpus where `--corpus` is given for each. */
export function runsOf(runs: readonly string[], { corpus = [] }: ReadingFlags): RunSource[] {
  if (corpus.length <= 1) return runs.map((path) => ({ run: pathSource(path) }));
  if (corpus.length !== runs.length) {
    throw new InputError(
      `--corpus is given ${corpus.length} times for ${count(runs.length, "run")}. Give it once, or once for each run.`,
    );
  }
  return runs.map((path, index) => ({ run: pathSource(path), corpus: pathSource(corpus[index]) }));
}
