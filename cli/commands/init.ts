import { dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { printable, someOf } from "../../core/base/text.ts";
import { unwritable } from "../../core/report/write.ts";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";
import { print } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("write the example suite, overwriting nothing").argument("[dir]", "where to write it", "."),

  async run(dir: string) {
    const { SUITE_FILES } = await import("../../examples/suite_files.ts");
    const { SWEEP_FILES } = await import("../../examples/sweep_files.ts");
    const files = Object.entries({ ...SUITE_FILES, ...SWEEP_FILES }).map(([name, text]) => ({
      path: join(dir, name),
      text,
    }));
    // Example data must not mix with the user's own under one suite, so it is all or nothing. Their ignore rules stay.
    const taken = files.filter(({ path }) => exists(path));
    const clashes = taken.map(({ path }) => path).filter((path) => !path.endsWith(".gitignore"));
    if (clashes.length > 0) {
      throw new InputError(`${someOf(clashes)}: already exists, so nothing was written. Name another folder.`);
    }
    for (const { path, text } of files.filter((file) => !taken.includes(file))) {
      try {
        Deno.mkdirSync(dirname(path), { recursive: true });
        Deno.writeTextFileSync(path, text, { createNew: true });
      } catch (error) {
        throw unwritable(path, error);
      }
      print(`wrote ${printable(path)}\n`);
    }
    print(`\nNext: evalsmith run${dir === "." ? "" : ` ${printable(join(dir, "evalsmith.yaml"))}`}\n`);
    return EXIT.pass;
  },
};

function exists(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}
