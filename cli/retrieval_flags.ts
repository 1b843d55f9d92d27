import type { Command } from "commander";
import { InputError } from "../core/base/error.ts";
import { count } from "../core/base/text.ts";
import { type FieldMap, pathSource, type Source } from "../core/input/source.ts";
import type { RunSource, Texts } from "../core/results/retrieval/job.ts";
import { FIELDS_FLAG, optionalSource, repeated } from "./command.ts";
// The flags that name runs and their text, which `retrieval` and `pool` share.

export interface TextFlags {
  fields?: FieldMap;
  queries?: string;
  corpus?: string[];
}

export function defineTextFlags(command: Command): Command {
  return command
    .option(...FIELDS_FLAG)
    .option("--queries <file>", "the queries' text and tags")
    .option("--corpus <path>", "a file or folder of documents; give it once, or once for each run", repeated);
}

/** A run has its own corpus where `--corpus` is given for each. */
export function sourcesOf(
  qrels: string,
  runs: string[],
  flags: TextFlags,
): Texts & { qrels: Source; runs: RunSource[] } {
  const { fields, queries, corpus = [] } = flags;
  const isShared = corpus.length <= 1;
  if (!isShared && corpus.length !== runs.length) {
    throw new InputError(
      `--corpus is given ${corpus.length} times for ${count(runs.length, "run")}. Give it once, or once for each run.`,
    );
  }
  return {
    qrels: pathSource(qrels, fields),
    queries: optionalSource(queries),
    corpus: isShared ? optionalSource(corpus[0]) : undefined,
    runs: runs.map((path, at) => ({ run: pathSource(path), ...!isShared && { corpus: pathSource(corpus[at]) } })),
  };
}
