// The commands that help to write a config file.
import { Argument, type Command } from "commander";
import { existsSync } from "node:fs";
import { allOrProblems } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { pathField } from "../../core/input/path_field.ts";
import { type FieldMap, pathSource } from "../../core/input/source.ts";
import { renderJson } from "../../core/report/json.ts";
import type { Controls } from "../../core/scorers/judge/controls.ts";
import { liveSuiteSchema } from "../../core/suite/live/schema.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { diagnose } from "../../harness/suite/diagnose.ts";
import { addFlags } from "../flags.ts";
import { openDisplay, print, readProgress } from "../terminal.ts";

export function doctor(command: Command): void {
  command.argument("[config]", "the suite file", "evalsmith.yaml")
    .option("--judge", "also test the suite's judge, or else the one that the variables name");
  addFlags(command, "fields");
  command.action(async (config: string, { judge, fields }: { judge?: true; fields?: FieldMap }) => {
    const said = new Set<string>();
    const onRead = (name: string, description: string): void => {
      const line = `ok  ${printable(`${name}: ${description}`)}\n`;
      if (description && !said.has(line)) print(line);
      said.add(line);
    };
    const controls: Controls = [];
    let suite: Suite | undefined;
    const checkSuite = async (): Promise<void> => {
      const context = { onRead, onProgress: readProgress(), onlyValidates: true };
      const access = { openDisplay, onControls: (own: Controls) => controls.push(...own) };
      suite = await diagnose(pathSource(config), context, access, fields);
      onRead(config, `suite ${suite.name}, ${count(suite.gates.length + suite.failOnDrop.length, "gate")}`);
    };
    const checkJudge = async (): Promise<void> => {
      // A faulty suite may name another judge than the variables do.
      if (!suite && existsSync(config)) return;
      const { probeJudge } = await import("../../harness/suite/probe_judge.ts");
      onRead("judge", await probeJudge(suite ?? {}, controls, { openDisplay }));
    };
    const hasSuite = command.args.length > 0 || existsSync(config);
    await allOrProblems(!judge ? [checkSuite] : hasSuite ? [checkSuite, checkJudge] : [checkJudge]);
    print("No problems found.\n");
  });
}

export function schema(command: Command): void {
  command.addArgument(new Argument("<file>", "the kind of file").choices(["suite", "sweep"]));
  command.action(async (kind: string) => {
    const schema = kind === "suite"
      ? liveSuiteSchema(pathField(pathSource("-")))
      : (await import("../../harness/sweep/config.ts")).sweepConfig;
    // What a user writes is the input side. Draft 7 is the one that every editor reads.
    print(renderJson({ title: `evalsmith ${kind}`, ...schema.toJSONSchema({ io: "input", target: "draft-07" }) }));
  });
}
