import { InputError } from "../../core/base/error.ts";
import { readText } from "../../core/input/bytes.ts";
import { folderOf, type Source } from "../../core/input/source.ts";
import { pathText } from "../../core/input/validate.ts";
import { digestOf } from "../../core/stats/digest.ts";
import type { WrittenTarget } from "../../core/suite/live/target_schema.ts";
import { describeTarget, kindOf } from "../../core/suite/live/targets.ts";
import { providerOf } from "../providers/judge_variables.ts";
import type { Target } from "../run/work.ts";
import { addressesOf, inFolder, resolveServer } from "../servers/settings.ts";
import type { SuiteRun } from "./section_run.ts";
/** A target as a suite writes it, with its prompt files read. */
export async function targetOf(
  label: string,
  written: WrittenTarget,
  { suite, harness, context }: SuiteRun,
): Promise<Target> {
  const { source } = harness.settings;
  if (!("model" in written)) {
    const id = (await harness.session()).environment.redact(describeTarget(written));
    return { kind: kindOf(written), label, id, digest: digestOf(written), written } as Target;
  }
  const refuse = (message: string): never => {
    throw new InputError(`${source.name}: ${label}: ${message}`);
  };
  const read = async (file: Source): Promise<string> => {
    // A checkout on Windows must ask the same as the one that made the recording.
    const text = (await readText(file)).replaceAll("\r\n", "\n").replace(/\n$/, "");
    context.onRead?.(file.name, "a prompt");
    return text;
  };
  const templates = {
    prompt: written.prompt ? await read(written.prompt) : "{{input}}",
    system: written.system && await read(written.system),
    context: written.context,
  };
  const server = written.mcp && await resolveServer(written.mcp, source);
  for (const { path, message } of server?.problems ?? []) refuse(`mcp.${pathText(path)}: ${message}`);
  const { id, params } = written.model;
  const provider = providerOf(written.model.provider, suite.providers ?? {}, refuse);
  return {
    kind: "model",
    label,
    id,
    digest: digestOf({ id, provider, params, templates, isolated: server?.settings.isolate === "task" }),
    provider,
    params,
    templates: { ...templates, promptFile: written.prompt?.name },
    mcp: server && inFolder(server.settings, folderOf(source)),
    serverDigest: server && digestOf(addressesOf(server.settings)),
  };
}
