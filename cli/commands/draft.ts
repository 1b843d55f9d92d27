import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import { requireWritable, writeAtomically } from "../../core/report/write.ts";
import { MODEL_LABELLED } from "../../core/scores/table.ts";
import type { LiveOptions } from "../../harness/run/settings.ts";
import { type CliCommand, numberFlag } from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT } from "../exit.ts";
import { defineLiveFlags } from "../scoring.ts";
import { print } from "../terminal.ts";

const MOST_CASES = 2000;

interface Flags extends LiveOptions {
  count: number;
  seed: number;
  out: string;
}

export const command: CliCommand = {
  define: (command) =>
    defineLiveFlags(
      command.description("have the judge's model write a first test set from your documents")
        .argument("<corpus>", "a folder of text, Markdown, reStructuredText or HTML files, or a corpus file")
        .option("--count <cases>", "how many to write", numberFlag, 40)
        .option("--seed <number>", "chooses the passages", numberFlag, 1)
        .option("--out <file.csv>", "the sheet to write, which must be new", "cases.csv")
        .option("--concurrency <requests>", "how many to send at once (default: 8)", numberFlag),
      "the sheet",
    ),
  async run(corpus: string, flags: Flags) {
    const { count: total, seed, out, recording = join(dirname(out), "recordings") } = flags;
    if (!Number.isInteger(total) || total < 1 || total > MOST_CASES) {
      throw new InputError(`--count must be a whole number from 1 to ${MOST_CASES}.`);
    }
    if (!/\.csv$/i.test(out)) throw new InputError(`${out}: the sheet is written as CSV. End the name in .csv.`);
    const requireNew = (): void => {
      if (existsSync(out)) throw new InputError(`${out}: it exists. Give --out another name, or remove it.`);
    };
    requireNew();
    requireWritable(out);
    const { draft, sheetOf } = await import("../../harness/draft/draft.ts");
    const { Harness } = await import("../../harness/run/harness.ts");
    const settings = { source: pathSource("-"), named: {}, noun: "run" } as const;
    using harness = new Harness(settings, { ...flags, recording }, {}, { openDisplay });
    const { kept, dropped } = await draft(pathSource(corpus), total, seed, await harness.session());
    const whys = [...Map.groupBy(dropped, String)].map(([why, { length }]) => `${length} because ${why}`);
    const losses = whys.length === 0 ? "None was dropped." : `Dropped ${whys.join(", ")}.`;
    if (kept.length === 0) throw new InputError(`no case could be kept. ${losses} Try a stronger model.`);
    // Drafting can take minutes.
    requireNew();
    await writeAtomically(out, sheetOf(kept));
    const sources = new Set(kept.map(({ source }) => source)).size;
    print(
      `Wrote ${printable(out)}: ${kept.length} of ${count(total, "case")}, from ${count(sources, "document")}.\n` +
        `${losses}\nThey are tagged ${MODEL_LABELLED}. Read each, mend or delete it, and take the tag off.\n`,
    );
    return EXIT.pass;
  },
};
