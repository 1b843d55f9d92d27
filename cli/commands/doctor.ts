import type { Command } from "commander";
import { existsSync } from "node:fs";
import { allOrProblems } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { count, printable } from "../../core/base/text.ts";
import { diagnose } from "../../core/suite/diagnose.ts";
import { TargetHarness } from "../../harness/targets/harness.ts";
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
        (read) => new TargetHarness(read, {}, context, openDisplay),
      );
      onRead(config, `suite ${suite.name}, ${count(suite.gates.length + suite.failOnDrop.length, "gate")}`);
    }, async () => {
      if (flags.judge) onRead("judge", await (await import("../../core/sections/prompts/judge/probe.ts")).probeJudge());
    }]);
    print("No problems found.\n");
    return EXIT.pass;
  },
};
