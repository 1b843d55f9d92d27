import type * as z from "zod";
import { allOrProblems, InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { type Data, readData } from "../input/data.ts";
import { type DataField, sourceField } from "../input/fields.ts";
import type { Path } from "../input/parsed.ts";
import { pathField } from "../input/path_field.ts";
import type { Source } from "../input/source.ts";
import { located, validate } from "../input/validate.ts";
import type { RetrievalJob } from "../results/retrieval/job.ts";
import { SECTIONS } from "../results/table.ts";
import {
  type DropGate,
  type Gate,
  type GateSettings,
  type GateTarget,
  merged,
  parseSetting,
  type Setting,
} from "../scores/gates/settings.ts";
import { suiteGates } from "./gates.ts";
import type { LiveSettings } from "./live/schema.ts";
import { liveSectionsIn } from "./live/targets.ts";
import { type Jobs, SECTION_KEYS, type SuiteConfig, suiteSchema } from "./schema.ts";

/** What every interface builds, and the runner runs. */
export interface Suite extends Jobs, Partial<LiveSettings> {
  name: string;
  /** The suite file, if there is one. */
  source?: Source;
  gates: Gate[];
  /** With the gates on a rise. */
  failOnDrop: DropGate[];
  /** Edited and removed cases do not count against the change. */
  acceptChanges?: boolean;
  /** A stored result to compare with, or `none` for a first run. */
  baseline?: Source | "none";
}

/** `added` replaces keys of the file. */
export async function loadSuite(source: Source, added?: object): Promise<Suite> {
  const data = await readData(source);
  if (added && isRecord(data.value)) data.value = { ...data.value, ...added };
  const suite = { ...await suiteFrom(data, await schemaFor(data, pathField(source))), source };
  const { prompts } = suite;
  return prompts ? { ...suite, prompts: { ...prompts, judge: { ...prompts.judge, isFromFile: true } } } : suite;
}

/** The schema of targets is loaded only for a suite file that needs it. */
export async function schemaFor({ value }: Data, file: DataField): Promise<z.ZodType<SuiteConfig>> {
  const written = isRecord(value) ? value : {};
  const live = liveSectionsIn({ ...written, cases: undefined });
  const plain = suiteSchema(file);
  const isPlain = Object.keys(written).every((key) => key in (plain as unknown as z.ZodObject).shape);
  if (live.length === 0 && isPlain) return plain;
  return (await import("./live/schema.ts")).liveSuiteSchema(file, live.includes("agent"));
}

/** Cached, as building it costs more than scoring a small MCP call. */
let builtSuiteSchema: z.ZodType<SuiteConfig> | undefined;

/** A suite from flags or tool arguments: a suite file's value, with a `Source` wherever the file has a path. */
export function buildSuite(value: Record<string, unknown>): Promise<Suite> {
  const data: Data = { source: { kind: "value", name: "", value }, format: "json", value, placeOf: () => "" };
  builtSuiteSchema ??= suiteSchema(sourceField);
  return suiteFrom(data, builtSuiteSchema);
}

/** Adds gates, which override the suite's own of the same name. */
export function withGates(suite: Suite, settings: GateSettings): Suite {
  const { gates, dropGates } = suiteGates(settings, suite, suite.cases);
  return { ...suite, gates: merged(suite.gates, gates), failOnDrop: merged(suite.failOnDrop, dropGates) };
}

/** Sets keys of the retrieval section from flags. Those that are not given stay as they are. */
export function withRetrievalFlags(suite: Suite, flags: Pick<RetrievalJob, "baselineCorpus" | "explain">): Suite {
  const { baselineCorpus, explain } = flags;
  if (baselineCorpus && !suite.retrieval?.baselineRun) {
    throw new InputError("--baseline-corpus is the corpus of a baseline run. Add --baseline-run, or leave it out.");
  }
  // Another section may hold the case.
  const mayLackExplained = Boolean(suite.cases ?? suite.agent ?? suite.prompts);
  const explained = explain === undefined ? {} : { explain, mayLackExplained };
  return {
    ...suite,
    ...suite.retrieval && { retrieval: { ...suite.retrieval, ...explained, ...baselineCorpus && { baselineCorpus } } },
    // Beside a retrieval section, a comparison may have other queries.
    ...suite.compare && !suite.retrieval && { compare: { ...suite.compare, ...explained } },
  };
}

/** Sets the run that the retrieval section is compared with, in place of the suite's own `baselineRun`. */
export function withBaselineRun(suite: Suite, baselineRun: Source | undefined): Suite {
  if (!baselineRun) return suite;
  if (suite.retrieval) return { ...suite, retrieval: { ...suite.retrieval, baselineRun } };
  throw new InputError(
    `${baselineRun.name}: a baseline run is compared with the one run of a retrieval section, and there is none. ` +
      "Score one run, or give a stored result as the baseline.",
  );
}

export async function suiteFrom(data: Data, schema: z.ZodType<SuiteConfig>): Promise<Suite> {
  const written = isRecord(data.value) ? data.value : undefined;
  if (!written) throw located(data, [{ path: [], message: `not a suite. ${ADD_A_SECTION}` }]);
  const read = (kind: keyof GateSettings, setting: Setting): ReturnType<typeof suiteGates> =>
    suiteGates({ [kind]: [setting] }, written, written);
  const [config, floors, ceilings, drops, rises] = await allOrProblems([
    () => validate(schema, data),
    () => gatesAt(data, "gates", (setting) => read("failUnder", setting).gates[0]),
    () => gatesAt(data, "ceilings", (setting) => read("failOver", setting).gates[0]),
    () => gatesAt(data, "failOnDrop", (setting) => read("failOnDrop", setting).dropGates[0]),
    () => gatesAt(data, "failOnRise", (setting) => read("failOnRise", setting).dropGates[0]),
  ]);
  if (!SECTION_KEYS.some((key) => Reflect.get(config, key))) {
    throw located(data, [{
      path: [],
      message: `the suite has no section, so it would check nothing. ${ADD_A_SECTION}`,
    }]);
  }
  const { name = "evalsmith", providers, run, judge } = config as SuiteConfig & Partial<LiveSettings>;
  return {
    name,
    ...jobsIn({ ...config }, data),
    ...run && { providers, run, judge },
    gates: [...floors, ...ceilings],
    failOnDrop: [...drops, ...rises],
  };
}

const ADD_A_SECTION = `Add one of: ${SECTION_KEYS.join(", ")}. "evalsmith init" writes an example.`;

function jobsIn(config: Record<string, unknown>, data: Data): Jobs {
  return Object.fromEntries(
    SECTIONS.filter(({ key }) => config[key]).map(({ key, inherit }) => {
      try {
        return [key, inherit?.(config[key], config) ?? config[key]];
      } catch (error) {
        throw error instanceof InputError ? located(data, [{ path: [key], message: error.message }]) : error;
      }
    }),
  );
}

/** The gates under `key`, written as a mapping or as `name=value` texts. The schema reports any other shape. */
async function gatesAt<Item extends GateTarget>(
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
  // The schema reports a gate without a number, except under `__proto__`, which Zod skips.
  const isSchemaFault = (name: string, value: unknown): boolean =>
    (key === "gates" || key === "ceilings") && typeof value !== "number" && name !== "__proto__";
  const written = (data.value as Record<string, unknown>)[key];
  const steps = isRecord(written)
    ? Object.entries(written).filter(([name, value]) => !isSchemaFault(name, value))
      .map(([name, value]) => () =>
        at([key, name], () =>
          convert(
            typeof value === "string"
              ? parseSetting(`${name}=${value}`)
              : [name, typeof value === "number" ? value : undefined],
          ))
      )
    : [written].flat().filter((text) => typeof text === "string").map((text, index) => () =>
      at([key, index], () => convert(parseSetting(text)))
    );
  const items = await allOrProblems(steps);
  return at([key], () => merged([], items));
}
