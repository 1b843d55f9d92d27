import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("run the example assistant that init writes, so that it needs no Node")
      .argument("<file>", "its script"),
  async run(file: string) {
    await import(pathToFileURL(resolve(file)).href);
    return EXIT.pass;
  },
};
