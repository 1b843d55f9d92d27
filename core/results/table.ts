import type * as z from "zod";
import type { Section } from "../scores/section.ts";
import type { ScoreTable } from "../scores/table.ts";
import { agent } from "./agent/section.ts";
import { agreement } from "./agreement/section.ts";
import { cases } from "./cases/section.ts";
import { compare } from "./compare/section.ts";
import { prompts } from "./prompts/section.ts";
import { retrieval } from "./retrieval/section.ts";

/** Every section that a suite can have, in the order of its reports. A sweep has a config of its own. */
const TABLE = [
  cases,
  retrieval,
  compare,
  agent,
  prompts,
  agreement,
] as const;

type Listed = typeof TABLE[number];

export const SECTIONS: readonly Section[] = TABLE;

/** A suite's sections, by their keys in the suite file. */
export type SectionJobs = { [One in Listed as One["key"]]?: z.output<ReturnType<NonNullable<One["schema"]>>> };

/** A result's sections, by their keys in the JSON. */
export type Sections = { [One in Listed as One["resultKey"]]?: Parameters<One["scores"]>[0] };

export function sectionsIn(result: Sections): { section: Section; part: unknown }[] {
  return SECTIONS.map((section) => ({ section, part: Reflect.get(result, section.resultKey) }))
    .filter(({ part }) => part !== undefined);
}

export function tablesOf(result: Sections): ScoreTable[] {
  return sectionsIn(result).map(({ section, part }) => ({ name: section.resultKey, ...section.scores(part) }));
}
