import type { Command } from "commander";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../core/base/error.ts";
import { count, printable, someOf } from "../../core/base/text.ts";
import { unwritable } from "../../core/report/write.ts";
import { SUITE_FILES } from "../../examples/suite_files.ts";
import { SWEEP_FILES } from "../../examples/sweep_files.ts";
import { print } from "../terminal.ts";

export { exampleApp as "example-app", exampleServer as "example-server" };

export function init(command: Command): void {
  command.argument("[dir]", "where to write it", ".").action(async (dir: string) => {
    const files = new Map<string, string>();
    const clashes: string[] = [];
    for (const [name, text] of Object.entries({ ...SUITE_FILES, ...SWEEP_FILES })) {
      const path = join(dir, name);
      if (!await Deno.lstat(path).catch(() => undefined)) files.set(path, text);
      else if (name !== ".gitignore") clashes.push(path);
    }
    // Example data must not mix with the user's own under one suite, so it is all or nothing.
    if (clashes.length > 0) {
      throw new InputError(`${someOf(clashes)}: already exists, so nothing was written. Name another folder.`);
    }
    for (const [path, text] of files) {
      try {
        Deno.mkdirSync(dirname(path), { recursive: true });
        Deno.writeTextFileSync(path, text, { createNew: true });
      } catch (error) {
        throw unwritable(path, error);
      }
    }
    const at = (name: string): string => printable(join(dir, name));
    print(`Wrote ${count(files.size, "file")}. Next:\n`);
    print(`  evalsmith run ${at("live/evalsmith.yaml")} --live   # asks a small assistant\n`);
    print(`  evalsmith run ${at("evalsmith.yaml")}               # scores logged outputs\n`);
  });
}

function exampleApp(command: Command): void {
  command.argument("<file>", "its script").action(async (file: string) => {
    await import(pathToFileURL(file).href).catch((error) => Promise.reject(new InputError(`${file}: ${error}`)));
  });
}

function exampleServer(command: Command): void {
  command.action(async () => {
    const { serveArticles } = await import("../../harness/servers/example_server.ts");
    await serveArticles(JSON.parse(SUITE_FILES["rag/corpus.json"]));
  });
}
