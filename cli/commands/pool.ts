import { existsSync } from "node:fs";
import { InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { LIMITS } from "../../core/input/limits.ts";
import { canBeReadTwice, pathSource } from "../../core/input/source.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { type CliCommand, numberFlag } from "../command.ts";
import { EXIT } from "../exit.ts";
import { defineReadingFlags, type ReadingFlags, readingOf, runsOf } from "../retrieval_flags.ts";
import { print, readProgress } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    defineReadingFlags(
      command.description("write a sheet of the labels and of the results that nobody has judged")
        .argument("<qrels>", "the relevance judgments")
        .argument("<run...>", "the runs whose results to judge")
        .option("--depth <hits>", "how many hits of each query to take", numberFlag, 10)
        .option("--out <file.csv>", "where to write the sheet (default: stdout)"),
    ),

  async run(qrels: string, runs: string[], flags: ReadingFlags & { depth: number; out?: string }) {
    const { depth, out } = flags;
    if (!Number.isInteger(depth) || depth < 1 || depth > LIMITS.cutoff) {
      throw new InputError(`--depth must be a whole number from 1 to the limit of ${LIMITS.cutoff}.`);
    }
    if (out && /\.(xlsx|parquet|jsonl?|ya?ml)$/i.test(out)) {
      throw new InputError(`${out}: the sheet is written as CSV. End the name in .csv.`);
    }
    const isReplaced = out !== undefined && canBeReadTwice(pathSource(out));
    const inputs = [qrels, ...runs, flags.queries, ...flags.corpus ?? []].filter((path) => path && existsSync(path));
    if (isReplaced && inputs.some((path) => Deno.realPathSync(path!) === Deno.realPathSync(out))) {
      throw new InputError(`${out}: that is one of the inputs. Give --out another name.`);
    }
    const { pool } = await import("../../core/results/retrieval/pool.ts");
    const { csv, judged, blank } = await pool({
      ...readingOf(flags),
      qrels: pathSource(qrels, flags.fields),
      runs: runsOf(runs, flags),
      depth,
      replaces: isReplaced && Deno.statSync(out).size > 0 ? pathSource(out) : undefined,
    }, { onProgress: readProgress() });
    if (out === undefined) {
      for await (const piece of csv) print(piece);
    } else {
      await writeAtomically(out, csv);
      print(
        `Wrote ${printable(out)}: ${count(judged, "label")} and ${count(blank, "unjudged pair")}. ` +
          "Fill in the relevance column, then use the file as the qrels.\n",
      );
    }
    return EXIT.pass;
  },
};
