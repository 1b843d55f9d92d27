import type { CaseResult, ToolCallsResult } from "../../sections/agent/result.ts";
import type { RegressionResult } from "../../sections/prompts/result.ts";
import type { ComparisonResult, RetrievalResult } from "../../sections/retrieval/result.ts";
import { mean } from "../../stats/basics.ts";
import { passHatK } from "../../stats/pass_hat_k.ts";
import type { Sections } from "../result.ts";

/** A query or case: the thing that two results are paired by. */
export interface Unit {
  id: string;
  /** Of what it was judged against. */
  digest: string;
  metrics: Record<string, number>;
  /** Unset for queries, which have scores but no verdict. */
  passed?: boolean;
}

export interface Pairable {
  /** Scores are comparable only when these are the same. */
  settings: object;
  metrics: string[];
  units: Unit[];
  /** Units were cut from the list, as in an MCP tool's reply. */
  isCut: boolean;
}

type Readers = { [Name in keyof Sections]-?: (section: NonNullable<Sections[Name]>) => Pairable };

const READERS: Readers = { retrieval, comparison, toolCalls, regression };

export const SECTION_NAMES = Object.keys(READERS) as (keyof Sections)[];

export function pairable(sections: Sections, name: keyof Sections): Pairable | undefined {
  return sections[name] && READERS[name](sections[name] as never);
}

function retrieval({ settings, metrics, perQuery, omitted }: RetrievalResult): Pairable {
  const units = perQuery.map(({ queryId, digest, metrics }) => ({ id: queryId, digest, metrics }));
  return { settings, metrics: Object.keys(metrics), units, isCut: Boolean(omitted?.perQuery) };
}

function comparison({ settings, metric, configs, perQuery, omitted }: ComparisonResult): Pairable {
  const metrics = configs.map(({ name }) => `${metric} of ${name}`);
  const units = perQuery.map(({ queryId, digest, values }) => ({
    id: queryId,
    digest,
    metrics: Object.fromEntries(metrics.map((name, index) => [name, values[index]])),
  }));
  return { settings, metrics, units, isCut: Boolean(omitted?.perQuery) };
}

function toolCalls(section: ToolCallsResult): Pairable {
  const cases: CaseResult[] = section.cases ?? [{ ...section, id: "trace", trial: 1, digest: section.digest ?? "" }];
  const ks = Object.keys(section.passHatK ?? { 1: 0 }).map(Number);
  // Trials of one case are not independent, so each id is one unit.
  const units = [...Map.groupBy(cases, ({ id }) => id)].map(([id, trials]) => {
    const passes = trials.filter(({ passed }) => passed).length;
    const chances = passHatK([{ passes, trials: trials.length }]);
    return {
      id,
      digest: [...new Set(trials.map(({ digest }) => digest))].sort().join(),
      passed: passes === trials.length,
      metrics: {
        tool_calls: mean(trials.map(({ score }) => score)),
        tool_pass_rate: passes / trials.length,
        ...Object.fromEntries(ks.map((k) => [`pass^${k}`, chances[k - 1]])),
      },
    };
  });
  const metrics = ["tool_calls", "tool_pass_rate", ...ks.map((k) => `pass^${k}`)];
  return { settings: section.settings, metrics, units, isCut: Boolean(section.omitted?.cases) };
}

function regression({ perCase, omitted }: RegressionResult): Pairable {
  const units = perCase.map(({ id, digest, candidate }) => ({
    id,
    digest,
    passed: candidate.passed,
    metrics: { prompt_pass_rate: candidate.passRate },
  }));
  return { settings: {}, metrics: ["prompt_pass_rate"], units, isCut: Boolean(omitted?.perCase) };
}
