import type { CliCommand } from "../command.ts";

export const command: CliCommand = {
  define: (command) => command.description("run as the GitHub Action's step, with its inputs in INPUT_* variables"),
  run: async () => (await import("../action/step.ts")).runStep(),
};
