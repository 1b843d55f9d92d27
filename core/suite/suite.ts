import type * as z from "zod";
import { allOrProblems, InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { type Data, readData } from "../input/data.ts";
import { type DataField, sourceField } from "../input/fields.ts";
import { pathField } from "../input/path_field.ts";
import type { FieldMap, Source } from "../input/source.ts";
import { located, validate } from "../input/validate.ts";
import { withInherited } from "../results/compare/section.ts";
import type { RetrievalJob } from "../results/retrieval/section.ts";
import type { SectionJobs } from "../results/table.ts";
import { type DropGate, type Gate, type GateSettings, merged } from "../scores/gates/settings.ts";
import { suiteGates, writtenGates } from "./gates.ts";
import type { CasesJob, LiveSettings } from "./live/schema.ts";
import type { WrittenTarget } from "./live/target_schema.ts";
import { isTarget } from "./live/targets.ts";
import { SECTION_KEYS, suiteSchema } from "./schema.ts";

/** A suite's sections, by their keys in the suite file. */
export type Jobs = SectionJobs & { cases?: CasesJob };

/** What every interface builds, and the runner runs. */
export interface Suite extends Jobs, Partial<LiveSettings>, Pick<CasesJob, "scorers"> {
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
  const suite = await suiteFrom(data, await schemaFor(data, pathField(source)));
  if (suite.prompts) suite.prompts.judge.isFromFile = true;
  return { ...suite, source };
}

/** The schema of targets is loaded only for a suite file that is not valid without it. */
export async function schemaFor({ value }: Data, file: DataField): Promise<z.ZodType> {
  const plain = suiteSchema(file);
  return plain.safeParse(value, { jitless: true }).success
    ? plain
    : (await import("./live/schema.ts")).liveSuiteSchema(file);
}

/** Cached, as building it costs more than scoring a small MCP call. */
let builtSuiteSchema: z.ZodType | undefined;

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
export function withRetrievalFlags(
  suite: Suite,
  flags: Pick<RetrievalJob, "baselineRun" | "baselineCorpus" | "explain">,
): Suite {
  const { retrieval, compare } = suite;
  const { explain, baselineRun = retrieval?.baselineRun, baselineCorpus = retrieval?.baselineCorpus } = flags;
  if (baselineRun && !retrieval) {
    throw new InputError(
      `${baselineRun.name}: a baseline run is compared with the one run of a retrieval section, and there is none. ` +
        "Score one run, or give a stored result as the baseline.",
    );
  }
  if (flags.baselineCorpus && !baselineRun) {
    throw new InputError("--baseline-corpus is the corpus of a baseline run. Add --baseline-run, or leave it out.");
  }
  // Another section may hold the case.
  const mayLackExplained = Boolean(suite.cases ?? suite.agent ?? suite.prompts);
  const explained = explain === undefined ? {} : { explain, mayLackExplained };
  // Beside a retrieval section, a comparison may have other queries.
  if (retrieval) return { ...suite, retrieval: { ...retrieval, ...explained, baselineRun, baselineCorpus } };
  return { ...suite, compare: compare && { ...compare, ...explained } };
}

export async function suiteFrom(data: Data, schema: z.ZodType): Promise<Suite> {
  const refusal = (fault: string): InputError => {
    const message = `${fault}. Add one of: ${SECTION_KEYS.join(", ")}. "evalsmith init" writes an example.`;
    return located(data, [{ path: [], message }]);
  };
  if (!isRecord(data.value)) throw refusal("not a suite");
  const [config, gates] = await allOrProblems([() => validate(schema, data) as Suite, () => writtenGates(data)]);
  if (!SECTION_KEYS.some((key) => Reflect.get(config, key))) {
    throw refusal("the suite has no section, so it would check nothing");
  }
  const { name = "evalsmith", compare, retrieval } = config;
  return { ...config, name, compare: compare && withInherited(compare, retrieval), ...gates };
}

interface NamedTarget {
  section: string;
  /** As in `prompts.candidate`, or `compare.bm25` for a config. */
  name: string;
  target: WrittenTarget;
}

export function targetsIn({ cases, retrieval, compare, agent, prompts }: Jobs): NamedTarget[] {
  const sources = {
    cases: cases?.targets ?? {},
    retrieval: { run: retrieval?.run },
    compare: Object.fromEntries(compare?.configs.map(({ name, run }) => [name, run]) ?? []),
    agent: { trace: agent?.trace },
    prompts: { baseline: prompts?.baseline, candidate: prompts?.candidate },
  };
  return Object.entries(sources).flatMap(([section, own]) =>
    Object.entries(own).flatMap(([key, source]) =>
      isTarget(source) ? { section, name: section === "cases" ? key : `${section}.${key}`, target: source.target } : []
    )
  );
}

/** The keys of each section that name its cases or labels. */
const CASE_FILES = {
  cases: ["cases"],
  retrieval: ["qrels"],
  compare: ["qrels"],
  agent: ["cases", "expected"],
  prompts: ["golden"],
  agreement: ["labels"],
} satisfies { [Section in keyof Jobs]-?: (keyof Required<Jobs>[Section])[] };

/** The flag's roles replace those that the suite gives the same file. */
export function addFields(suite: Suite, fields: FieldMap): void {
  for (const [section, keys] of Object.entries(CASE_FILES)) {
    const job = Reflect.get(suite, section);
    for (const key of keys) if (job?.[key]) job[key] = { ...job[key], fields: { ...job[key].fields, ...fields } };
  }
}
