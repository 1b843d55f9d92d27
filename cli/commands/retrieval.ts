import type { Command } from "commander";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { count, printable, someOf } from "../../core/base/text.ts";
import { LIMITS } from "../../core/input/limits.ts";
import { canBeReadTwice, type FieldMap, pathSource, type Source } from "../../core/input/source.ts";
import { expandMetrics, usageOf } from "../../core/ranking/measure.ts";
import { METRICS } from "../../core/ranking/metrics.ts";
import { isAmong, unwritable, writeAtomically } from "../../core/report/write.ts";
import { type RunSource, scoringFields, type Texts } from "../../core/results/retrieval/section.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { addFlags, addKeyFlags, addVerdictFlags, countUpTo, dataFile, repeated } from "../flags.ts";
import { print, printNotice, readProgress } from "../terminal.ts";
import { runAndReport, type RunFlags } from "./run.ts";

interface TextFlags {
  fields?: FieldMap;
  queries?: Source;
  corpus?: string[];
}

export function retrieval(command: Command): void {
  const metrics = METRICS.map((metric) => `\n  ${usageOf(metric).padEnd(13)}${metric.summary}`);
  addInputs(command.addHelpText("after", `\nMetrics:${metrics.join("")}`));
  const keys = addKeyFlags(command, scoringFields);
  addFlags(command, "margin", "commit");
  addVerdictFlags(command, "baselineRun", "baselineCorpus");
  command.action(async (qrels: string, paths: string[], flags: RunFlags & TextFlags) => {
    if (paths.length === 1 && flags.margin !== undefined) {
      throw new InputError("--margin chooses between runs. Give two or more, or leave it out.");
    }
    const { runs, ...job } = { ...sourcesOf(qrels, paths, flags), ...keys() };
    const names = distinctNames(runs.map(({ run }) => run.name));
    const configs = runs.map((run, index) => ({ name: names[index], ...run }));
    const section = runs.length === 1
      ? { retrieval: { ...job, ...runs[0] } }
      : { compare: { ...job, configs, metric: job.metrics && expandMetrics(job.metrics.slice(0, 1), job.k).at(-1) } };
    await runAndReport(await buildSuite({ name: "retrieval", ...section }), flags);
  });
}

export function pool(command: Command): void {
  addInputs(command);
  command.option("--depth <hits>", "how many hits of each query to take", countUpTo(LIMITS.cutoff), 10)
    .option("--chunks", "list each retrieved text, to be graded as a snippet")
    .option("--out <file.csv>", "where to write the sheet (default: stdout)");
  const { orderBy, docId, docText, docIdPattern } = scoringFields;
  const keys = addKeyFlags(command, { orderBy, docId, docText, docIdPattern, count: scoringFields.count });
  command.action(
    async (qrels: string, runs: string[], flags: TextFlags & { depth: number; chunks?: true; out?: string }) => {
      const { depth, chunks, out } = flags;
      if (out && /\.(xlsx|parquet|jsonl?|ya?ml)$/i.test(out)) {
        throw new InputError(`${out}: the sheet is written as CSV. End the name in .csv.`);
      }
      if (out && isAmong(out, [qrels, runs, flags.queries?.name ?? [], flags.corpus ?? []].flat())) {
        throw new InputError(`${out}: that is one of the inputs. Give --out another name.`);
      }
      const { isUntouched, pool } = await import("../../core/results/retrieval/pool.ts");
      const job = { ...sourcesOf(qrels, runs, flags), ...keys(), depth, chunks };
      const { csv, judged, blank, leftOut } = await pool(job, { onProgress: readProgress() });
      if (leftOut.length > 0) printNotice(`Left out, having no label and no hit: ${someOf(leftOut)}.`);
      if (out === undefined) {
        for await (const piece of csv) print(piece);
        return;
      }
      const existing = canBeReadTwice(pathSource(out))
        ? await Deno.readFile(out).catch((error) => Promise.reject(unwritable(out, error)))
        : undefined;
      if (existing?.length && !isUntouched(existing)) {
        throw new InputError(`${out}: it has been edited, or pool did not write it. Give --out another name.`);
      }
      await writeAtomically(out, csv);
      print(`Wrote ${printable(out)}: ${count(judged, "label")} and ${count(blank, "unjudged pair")}. `);
      print("Fill in the relevance column, then use the file as the qrels.\n");
    },
  );
}

function addInputs(command: Command): void {
  command.argument("<qrels>", "the questions and their relevance labels")
    .argument("<run...>", "what each retriever found; - is stdin")
    .option("--queries <file>", "the queries' text and tags", dataFile)
    .option("--corpus <path>", "a file or folder of documents; give it once, or once for each run", repeated);
  addFlags(command, "fields");
}

function sourcesOf(qrels: string, runs: string[], flags: TextFlags): Texts & { qrels: Source; runs: RunSource[] } {
  const corpora = flags.corpus?.map(dataFile) ?? [];
  const isShared = corpora.length <= 1;
  if (!isShared && corpora.length !== runs.length) {
    throw new InputError(
      `--corpus is given ${corpora.length} times for ${count(runs.length, "run")}. Give it once, or once for each run.`,
    );
  }
  return {
    qrels: pathSource(qrels, flags.fields),
    queries: flags.queries,
    corpus: isShared ? corpora[0] : undefined,
    runs: runs.map((path, at) => ({ run: pathSource(path), ...!isShared && { corpus: corpora[at] } })),
  };
}

/** The shortest way of naming files that tells them all apart. */
function distinctNames(paths: string[]): string[] {
  const stem = (path: string): string => basename(path).replace(/(?<=.)(\.[a-z]\w*)?(\.gz)?$/i, "");
  const inFolder = (path: string): string => join(basename(dirname(path)), stem(path));
  return [stem, (path: string) => basename(path), inFolder].map((name) => paths.map(name))
    .find((names) => new Set(names).size === paths.length) ?? paths;
}
