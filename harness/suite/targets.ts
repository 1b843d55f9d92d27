import { InputError, quote } from "../../core/base/error.ts";
import { count, someOf } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { demandsIn, needsContext } from "../../core/cases/case.ts";
import { readText } from "../../core/input/bytes.ts";
import { folderOf, type Source } from "../../core/input/source.ts";
import { pathText } from "../../core/input/validate.ts";
import { digestOf } from "../../core/stats/digest.ts";
import type { WrittenTarget } from "../../core/suite/live/target_schema.ts";
import { describeTarget, kindOf } from "../../core/suite/live/targets.ts";
import { providerOf } from "../providers/judge_variables.ts";
import type { LiveOptions } from "../run/settings.ts";
import { description, type Model, type Profile, requireInput, type Service, type Target } from "../run/work.ts";
import { addressesOf, inFolder, resolveServer } from "../servers/settings.ts";
import type { SuiteRun } from "./section_run.ts";

/** A target as a suite writes it, once it is known to fit the cases. */
export async function targetOf(
  label: string,
  written: WrittenTarget,
  profile: Profile,
  run: SuiteRun,
): Promise<Target> {
  const target = await readTarget(label, written, run);
  requireFit(target, profile, run.options);
  const { onlyValidates, onRead } = run.context;
  if (onlyValidates) onRead?.(label, `${count(profile.cases.length, "input")} for ${description(target)}, not run`);
  return target;
}

async function readTarget(
  label: string,
  written: WrittenTarget,
  { suite, harness, context }: SuiteRun,
): Promise<Model | Service> {
  const { source } = harness.settings;
  if (!("model" in written)) {
    const id = (await harness.session()).environment.redact(describeTarget(written));
    return { kind: kindOf(written), label, id, digest: digestOf(written), written } as Service;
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

/** Refuses, before any call, a target that cannot give what the cases check or what the run must know. */
function requireFit(target: Model | Service, { cases, file, reading }: Profile, { live, maxCost }: LiveOptions): void {
  const refuse = (what: string, remedy: string): never => {
    throw new InputError(`${file}: ${what}, and ${description(target)} ${remedy}.`);
  };
  const blank = cases.filter(requireInput).map(({ id }) => quote(id));
  if (blank.length > 0) {
    const remedy = "Give each case an input, and each query its text in the labels or in a file named by queries.";
    throw new InputError(`${file}: a target has nothing to ask for ${someOf(blank)}. ${remedy}`);
  }
  const hasTools = target.kind === "model" && target.mcp !== undefined;
  if (!hasTools && cases.some(({ verify }) => verify)) {
    refuse("verify needs a model's MCP server", "has none. Add mcp, or remove it");
  }
  if (hasTools) return;
  if (live && maxCost !== undefined && target.kind !== "model") {
    throw new InputError(
      `--max-cost needs every cost to be known, and that of ${target.id} is not known before it has run. Use --fail-over cost_usd.`,
    );
  }
  if (target.kind === "command") return;

  const { pick, context } = target.kind === "model" ? { pick: undefined, ...target.templates } : target.written;
  const paths = isRecord(pick) ? pick : {};
  if (cases.some(needsContext) && !(context ?? paths.context ?? paths.retrieved ?? paths.trace ?? reading?.gives)) {
    const remedy = target.kind === "model" ? 'context: "{{input.passages}}"' : "context: with their path in the reply";
    refuse("the check grounded needs passages", `names none. Add ${remedy}`);
  }
  if (target.kind === "model" && !reading?.gives && cases.some((one) => demandsIn(one).some(({ calls }) => calls))) {
    refuse("the cases check calls", "has no tools. Add mcp");
  }
}
