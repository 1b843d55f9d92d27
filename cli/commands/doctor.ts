import type { Command } from "commander";
import { existsSync } from "node:fs";
import { allOrProblems } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { diagnose } from "../../harness/suite/diagnose.ts";
import type { CliCommand } from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT } from "../exit.ts";
import { print, readProgress } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("validate a suite and its data, and say what was read")
      .argument("[config]", "the suite file", "evalsmith.yaml")
      .option("--judge", "also test the suite's judge, or else the one that the variables name"),

  async run(config: string, flags: { judge?: boolean }, command: Command) {
    const said = new Set<string>();
    const onRead = (name: string, description: string): void => {
      const line = `ok  ${printable(`${name}: ${description}`)}\n`;
      if (description && !said.has(line)) print(line);
      said.add(line);
    };
    const judgeOnly = flags.judge && command.args.length === 0 && !existsSync(config);
    let suite: Suite | undefined;
    await allOrProblems([async () => {
      if (judgeOnly) return;
      suite = await diagnose(
        pathSource(config),
        { onRead, onProgress: readProgress(), onlyValidates: true },
        openDisplay,
      );
      onRead(config, `suite ${suite.name}, ${count(suite.gates.length + suite.failOnDrop.length, "gate")}`);
    }, async () => {
      if (flags.judge) {
        onRead(
          "judge",
          await (await import("../../harness/suite/probe_judge.ts")).probeJudge(suite ?? {}, openDisplay),
        );
      }
    }]);
    print("No problems found.\n");
    return EXIT.pass;
  },
};
