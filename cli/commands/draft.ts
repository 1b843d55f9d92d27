import type { Command } from "commander";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import { requireWritable, writeAtomically } from "../../core/report/write.ts";
import { MODEL_LABELLED } from "../../core/scores/table.ts";
import { draft as draftCases, sheetOf } from "../../harness/draft/draft.ts";
import { Harness } from "../../harness/run/harness.ts";
import type { LiveOptions } from "../../harness/run/settings.ts";
import { addFlags, countUpTo, LIVE_FLAGS, numberFlag } from "../flags.ts";
import { openDisplay, print } from "../terminal.ts";

export function draft(command: Command): void {
  command.argument("<corpus>", "a folder of text, Markdown, reStructuredText or HTML files, or a corpus file")
    .option("--count <cases>", "how many to write", countUpTo(2000), 40)
    .option("--seed <number>", "chooses the passages", numberFlag, 1)
    .option("--out <file.csv>", "the sheet to write, which must be new", "cases.csv");
  addFlags(command, "concurrency", ...LIVE_FLAGS);
  command.action(async (corpus: string, flags: LiveOptions & { count: number; seed: number; out: string }) => {
    const { count: total, seed, out, recording = join(dirname(out), "recordings") } = flags;
    if (!/\.csv$/i.test(out)) throw new InputError(`${out}: the sheet is written as CSV. End the name in .csv.`);
    const requireNew = (): void => {
      if (existsSync(out)) throw new InputError(`${out}: it exists. Give --out another name, or remove it.`);
    };
    requireNew();
    requireWritable(out);
    const settings = { source: pathSource("-"), named: {}, noun: "run" } as const;
    using harness = new Harness(settings, { ...flags, recording }, {}, { openDisplay });
    const { kept, dropped } = await draftCases(pathSource(corpus), total, seed, await harness.session());
    const whys = [...Map.groupBy(dropped, String)].map(([why, { length }]) => `${length} because ${why}`);
    const losses = whys.length === 0 ? "" : ` Dropped ${whys.join(", ")}.`;
    if (kept.length === 0) throw new InputError(`no case could be kept.${losses} Try a stronger model.`);
    // Drafting can take minutes.
    requireNew();
    await writeAtomically(out, sheetOf(kept));
    const sources = new Set(kept.map(({ source }) => source)).size;
    print(
      `Wrote ${printable(out)}: ${kept.length} of ${count(total, "case")}, from ${count(sources, "document")}.` +
        `${losses}\nThey are tagged ${MODEL_LABELLED}. Read each, mend or delete it, and take the tag off.\n`,
    );
  });
}
