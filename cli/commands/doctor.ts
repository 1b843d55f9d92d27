import { allOrProblems } from "../../core/input/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { count, printable } from "../../core/report/text.ts";
import { diagnose } from "../../core/suite/diagnose.ts";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";
import { print, readProgress } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("validate a suite and its data, and say what was read")
      .argument("[config]", "the suite file", "evalsmith.yaml"),

  async run(config: string) {
    const said = new Set<string>();
    const onRead = (name: string, description: string): void => {
      const line = `ok  ${printable(`${name}: ${description}`)}\n`;
      if (!said.has(line)) print(line);
      said.add(line);
    };
    await allOrProblems([async () => {
      const suite = await diagnose(pathSource(config), { onRead, onProgress: readProgress() });
      onRead(config, `suite ${suite.name}, ${count(suite.gates.length + suite.failOnDrop.length, "gate")}`);
    }]);
    print("No problems found.\n");
    return EXIT.pass;
  },
};
