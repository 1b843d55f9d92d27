import { InputError } from "../../core/input/error.ts";
import type { CliCommand } from "../command.ts";

export const command: CliCommand = {
  define: (command) => command.description("not built yet"),
  run: () => Promise.reject(new InputError("this command is not built yet.")),
};
