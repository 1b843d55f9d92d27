import type * as z from "zod";
import type { AgentJob } from "../sections/agent/job.ts";
import { type Data, readData } from "../input/data.ts";
import { allOrProblems, InputError } from "../base/error.ts";
import { pathField, sourceField } from "../input/fields.ts";
import type { Path } from "../input/parsed.ts";
import type { Source } from "../input/source.ts";
import { located, validate } from "../input/validate.ts";
import { isRecord } from "../base/values.ts";
import type { PromptsJob } from "../sections/prompts/job.ts";
import type { CompareJob, RetrievalJob } from "../sections/retrieval/job.ts";
import type { Gate } from "./gates.ts";
import { SECTION_KEYS, type SuiteConfig, suiteSchema } from "./schema.ts";
import { type DropGate, dropGateOf, gateOf, merged, parseSetting, type Setting } from "../scores/gates/settings.ts";

/** What every interface builds, and the runner runs. */
export interface Suite {
  name: string;
  retrieval?: RetrievalJob;
  compare?: CompareJob;
  agent?: AgentJob;
  prompts?: PromptsJob;
  gates: Gate[];
  failOnDrop: DropGate[];
  /** A stored result to compare with, or `none` for a first run. */
  baseline?: Source | "none";
}

export async function loadSuite(source: Source): Promise<Suite> {
  return await suiteFrom(await readData(source), suiteSchema(pathField(source)));
}

/** Kept, because building it costs more than scoring a small call to the MCP server. */
let builtSuiteSchema: z.ZodType<SuiteConfig> | undefined;

/** A suite from flags or tool arguments: a suite file's value, with a `Source` wherever the file has a path. */
export function buildSuite(value: Record<string, unknown>): Promise<Suite> {
  const data: Data = { source: { kind: "value", name: "", value }, format: "json", value, placeOf: () => "" };
  return suiteFrom(data, builtSuiteSchema ??= suiteSchema(sourceField));
}

/** Adds gates, which override the suite's own of the same name. */
export function withGates(suite: Suite, gates: readonly Setting[], failOnDrop: readonly Setting[] = []): Suite {
  return {
    ...suite,
    gates: merged(suite.gates, gates.map((setting) => gateOf(setting, suite))),
    failOnDrop: merged(suite.failOnDrop, failOnDrop.map((setting) => dropGateOf(setting, suite))),
  };
}

export async function suiteFrom(data: Data, schema: z.ZodType<SuiteConfig>): Promise<Suite> {
  const written = isRecord(data.value) ? data.value : undefined;
  if (!written) throw located(data, [{ path: [], message: `not a suite. ${ADD_A_SECTION}` }]);
  const [config, gates, failOnDrop] = await allOrProblems([
    () => validate(schema, data),
    () => gatesAt(data, "gates", (setting) => gateOf(setting, written)),
    () => gatesAt(data, "failOnDrop", (setting) => dropGateOf(setting, written)),
  ]);
  if (!SECTION_KEYS.some((key) => config[key])) {
    throw located(data, [{
      path: [],
      message: `the suite has no section, so it would check nothing. ${ADD_A_SECTION}`,
    }]);
  }
  const { name = "evalsmith", retrieval, agent, prompts } = config;
  return { name, retrieval, compare: compareJob(config, data), agent, prompts, gates, failOnDrop };
}

const ADD_A_SECTION = `Add one of: ${SECTION_KEYS.join(", ")}. "evalsmith init" writes an example.`;

function compareJob({ compare, retrieval }: SuiteConfig, data: Data): CompareJob | undefined {
  if (!compare) return undefined;
  const { run: _run, ...inherited } = retrieval ?? {} as Partial<RetrievalJob>;
  const { qrels, ...job } = { ...inherited, ...compare };
  if (qrels) return { ...job, qrels };
  throw located(data, [{ path: ["compare"], message: "qrels is missing. Add it here or in a retrieval section." }]);
}

/** The gates under `key`, written as a mapping or as `name=value` texts. The schema reports any other shape. */
async function gatesAt<Item extends { metric: string }>(
  data: Data,
  key: string,
  convert: (setting: Setting) => Item,
): Promise<Item[]> {
  const at = <Value>(path: Path, step: () => Value): Value => {
    try {
      return step();
    } catch (error) {
      throw error instanceof InputError
        ? new InputError([data.placeOf(path), key, error.message].filter(Boolean).join(": "))
        : error;
    }
  };
  // The schema reports a gate without a number, unless its name is one that Zod does not see.
  const isSchemaFault = (name: string, value: unknown): boolean =>
    key === "gates" && typeof value !== "number" && name !== "__proto__";
  const written = (data.value as Record<string, unknown>)[key];
  const steps = isRecord(written)
    ? Object.entries(written).filter(([name, value]) => !isSchemaFault(name, value))
      .map(([name, value]) => () =>
        at([key, name], () => convert([name, typeof value === "number" ? value : undefined]))
      )
    : [written].flat().filter((text) => typeof text === "string").map((text, index) => () =>
      at([key, index], () => convert(parseSetting(text)))
    );
  const items = await allOrProblems(steps);
  return at([key], () => merged([], items));
}
