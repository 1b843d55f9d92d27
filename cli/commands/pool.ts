import { InputError } from "../../core/base/error.ts";
import { count, printable, someOf } from "../../core/base/text.ts";
import { LIMITS } from "../../core/input/limits.ts";
import { canBeReadTwice, pathSource } from "../../core/input/source.ts";
import { isAmong, unwritable, writeAtomically } from "../../core/report/write.ts";
import { scoringFields } from "../../core/results/retrieval/job.ts";
import { type CliCommand, numberFlag } from "../command.ts";
import { EXIT } from "../exit.ts";
import { defineKeyFlags, keysIn } from "../key_flags.ts";
import { defineTextFlags, sourcesOf, type TextFlags } from "../retrieval_flags.ts";
import { print, printNotice, readProgress } from "../terminal.ts";

const { orderBy, docId, docText, docIdPattern } = scoringFields;
const KEYS = { orderBy, docId, docText, docIdPattern, count: scoringFields.count };

export const command: CliCommand = {
  define: (command) =>
    defineKeyFlags(defineTextFlags(command), KEYS)
      .description("write a sheet of the labels and of the results that nobody has judged")
      .argument("<qrels>", "the relevance judgments, or questions alone")
      .argument("<run...>", "the runs whose results to judge")
      .option("--depth <hits>", "how many hits of each query to take", numberFlag, 10)
      .option("--chunks", "list each retrieved text, to be graded as a snippet")
      .option("--out <file.csv>", "where to write the sheet (default: stdout)"),

  async run(qrels: string, runs: string[], flags: TextFlags & { depth: number; chunks?: boolean; out?: string }) {
    const { depth, chunks, out } = flags;
    if (!Number.isInteger(depth) || depth < 1 || depth > LIMITS.cutoff) {
      throw new InputError(`--depth must be a whole number from 1 to the limit of ${LIMITS.cutoff}.`);
    }
    if (out && /\.(xlsx|parquet|jsonl?|ya?ml)$/i.test(out)) {
      throw new InputError(`${out}: the sheet is written as CSV. End the name in .csv.`);
    }
    const { isUntouched, pool } = await import("../../core/results/retrieval/pool.ts");
    if (out !== undefined && isAmong(out, [qrels, ...runs, flags.queries ?? [], flags.corpus ?? []].flat())) {
      throw new InputError(`${out}: that is one of the inputs. Give --out another name.`);
    }
    const job = { ...sourcesOf(qrels, runs, flags), ...keysIn(flags, KEYS), depth, chunks };
    const { csv, judged, blank, leftOut } = await pool(job, { onProgress: readProgress() });
    if (leftOut.length > 0) printNotice(`Left out, having no label and no hit: ${someOf(leftOut)}.`);
    if (out === undefined) {
      for await (const piece of csv) print(piece);
    } else {
      const existing = canBeReadTwice(pathSource(out))
        ? await Deno.readFile(out).catch((error) => Promise.reject(unwritable(out, error)))
        : undefined;
      if (existing?.length && !isUntouched(existing)) {
        throw new InputError(`${out}: it has been edited, or pool did not write it. Give --out another name.`);
      }
      await writeAtomically(out, csv);
      print(
        `Wrote ${printable(out)}: ${count(judged, "label")} and ${count(blank, "unjudged pair")}. ` +
          "Fill in the relevance column, then use the file as the qrels.\n",
      );
    }
    return EXIT.pass;
  },
};
