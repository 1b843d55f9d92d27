import type { Command } from "commander";
import { existsSync } from "node:fs";
import { allOrProblems, InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import { usesControls } from "../../harness/providers/judge_variables.ts";
import { diagnose } from "../../harness/suite/diagnose.ts";
import type { CliCommand } from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT } from "../exit.ts";
import { print, readProgress } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("validate a suite and its data, and say what was read")
      .argument("[config]", "the suite file", "evalsmith.yaml")
      .option("--judge", "also test the judge that the EVALSMITH_JUDGE_ variables name"),

  async run(config: string, flags: { judge?: boolean }, command: Command) {
    const said = new Set<string>();
    const onRead = (name: string, description: string): void => {
      const line = `ok  ${printable(`${name}: ${description}`)}\n`;
      if (description && !said.has(line)) print(line);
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

/** Asks the judge the controls of every kind. With controls off, it has only to give a vote. */
async function probeJudge(): Promise<string> {
  const judge = (await import("../../harness/run/judge.ts")).Judge.direct();
  const { controlsFor, faultOn, KINDS } = await import("../../core/scorers/judge/controls.ts");
  const isTested = usesControls();
  for (const kind of isTested ? KINDS : KINDS.slice(0, 1)) {
    const controls = controlsFor(kind).slice(0, isTested ? undefined : 1);
    const { ballots } = await judge.ballots(controls);
    if (judge.error) throw new InputError(judge.error);
    const fault = (isTested || !ballots[0]!.vote) && faultOn(kind, controls, ballots);
    if (fault) throw new InputError(`the judge ${judge.name} ${fault}. Use a stronger judge.`);
  }
  return `${judge.name} ${isTested ? "passed its controls" : "votes, and was not tested"}`;
}
