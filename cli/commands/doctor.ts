import type { Command } from "commander";
import { existsSync } from "node:fs";
import { allOrProblems, InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import type { Vote } from "../../core/scorers/judge/pairs.ts";
import { diagnose } from "../../harness/suite/diagnose.ts";
import type { CliCommand } from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT } from "../exit.ts";
import { print, readProgress } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("validate a suite and its data, and say what was read")
      .argument("[config]", "the suite file", "evalsmith.yaml")
      .option("--judge", "also have the prompt judge vote on one easy case"),

  async run(config: string, flags: { judge?: boolean }, command: Command) {
    const said = new Set<string>();
    const onRead = (name: string, description: string): void => {
      const line = `ok  ${printable(`${name}: ${description}`)}\n`;
      if (!said.has(line)) print(line);
      said.add(line);
    };
    const judgeOnly = flags.judge && command.args.length === 0 && !existsSync(config);
    await allOrProblems([async () => {
      if (judgeOnly) return;
      const context = { onRead, onProgress: readProgress(), onlyValidates: true };
      const suite = await diagnose(
        pathSource(config),
        context,
        openDisplay,
      );
      onRead(config, `suite ${suite.name}, ${count(suite.gates.length + suite.failOnDrop.length, "gate")}`);
    }, async () => {
      if (flags.judge) onRead("judge", await probeJudge());
    }]);
    print("No problems found.\n");
    return EXIT.pass;
  },
};

/** Has the judge vote on one easy case, and says how that went. */
async function probeJudge(): Promise<string> {
  const judge = (await import("../../harness/run/judge.ts")).Judge.direct();
  const [{ vote, reason }] = await judge.compare([{
    input: "What is 2 + 2?",
    baseline: "5",
    candidate: "4",
  }]) as Vote[];
  if (judge.error) throw new InputError(judge.error);
  if (vote === "unjudged") throw new InputError(`the judge ${judge.name} gave no vote. ${reason} Try another model.`);
  return `${judge.name} ${
    vote === "candidate" ? "chose the right answer" : "votes, but missed the right answer"
  } to 2 + 2`;
}
