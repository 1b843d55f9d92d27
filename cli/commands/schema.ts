import { Argument } from "commander";
import type { ZodType } from "zod";
import { renderJson } from "../../core/report/json.ts";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";
import { print } from "../terminal.ts";

const SCHEMAS = {
  async suite(): Promise<ZodType> {
    const { pathField } = await import("../../core/input/path_field.ts");
    const { liveSuiteSchema } = await import("../../core/suite/live/schema.ts");
    return liveSuiteSchema(pathField({ kind: "stdin", name: "" }), true);
  },
  sweep: async (): Promise<ZodType> => (await import("../../harness/sweep/config.ts")).sweepConfig,
};

export const command: CliCommand = {
  define: (command) =>
    command.description("print a config file's JSON Schema, for completion in an editor")
      .addArgument(new Argument("<file>", "the kind of file").choices(Object.keys(SCHEMAS))),

  async run(kind: keyof typeof SCHEMAS) {
    const schema = await SCHEMAS[kind]();
    // What a user writes is the input side. Draft 7 is the one that every editor reads.
    print(renderJson({ title: `evalsmith ${kind}`, ...schema.toJSONSchema({ io: "input", target: "draft-07" }) }));
    return EXIT.pass;
  },
};
