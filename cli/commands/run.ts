import { type FieldMap, pathSource } from "../../core/input/source.ts";
import type { Jobs } from "../../core/suite/schema.ts";
import { loadSuite, type Suite } from "../../core/suite/suite.ts";
import { type CliCommand, defineBudgetFlags, FIELDS_FLAG, MARGIN_FLAG, numberFlag } from "../command.ts";
import {
  defineBaselineRunFlags,
  defineLiveFlags,
  defineScoringFlags,
  scoreAndReport,
  type ScoringFlags,
} from "../scoring.ts";
/** The keys of each section that name its cases or labels. */
const CASE_FILES = {
  cases: ["cases"],
  retrieval: ["qrels"],
  compare: ["qrels"],
  agent: ["cases", "expected"],
  prompts: ["golden"],
  agreement: ["labels"],
} satisfies { [Section in keyof Jobs]-?: (keyof Required<Jobs>[Section])[] };

export const command: CliCommand = {
  define(command) {
    command.description("run a suite and its gates")
      .argument("[config]", "the suite file", "evalsmith.yaml")
      .option(...FIELDS_FLAG)
      .option("--concurrency <n>", "calls to a target at once", numberFlag)
      .option("--save <dir>", "write what targets gave as run, trace and output files")
      .option("--outdir <dir>", "keep the answers to the suite's cases in a runs file there, as they come")
      .option("--resume <file>", "finish a stopped run from its runs file")
      .option("--shard <i/n>", "run one of n parts into a runs file; evalsmith report merges them")
      .option(...MARGIN_FLAG);
    defineBaselineRunFlags(defineScoringFlags(defineBudgetFlags(defineLiveFlags(command, "the suite"))));
  },

  async run(config: string, flags: ScoringFlags) {
    const suite = await loadSuite(pathSource(config));
    if (flags.fields) addFields(suite, flags.fields);
    return await scoreAndReport(suite, flags);
  },
};

/** The flag's roles replace those that the suite gives the same file. */
function addFields(suite: Suite, fields: FieldMap): void {
  for (const [section, keys] of Object.entries(CASE_FILES)) {
    const job = Reflect.get(suite, section);
    for (const key of keys) if (job?.[key]) job[key] = { ...job[key], fields: { ...job[key].fields, ...fields } };
  }
}
