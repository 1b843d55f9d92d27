import type * as z from "zod";
import type { Block } from "../base/blocks.ts";
import type { Report } from "../base/report.ts";
import type { Reason } from "../base/verdict.ts";
import type { DataField } from "../input/fields.ts";
import type { BaselineResult } from "./baseline/result.ts";
import type { GateResult } from "./gates/apply.ts";
import type { DecidingGate } from "./gates/settings.ts";
import { hasTag, type ScoredCase, type ScoreTable } from "./table.ts";

export interface CaseOutcome {
  id: string;
  /** The target, where there are several. */
  variant?: string;
  input?: string;
  state: "passed" | "failed" | "undecided" | "unchecked";
  why?: string;
  /** It made a forbidden call, or pulled down a gate that failed. */
  failsRun?: boolean;
}

/** All that the suite, the reports, the action and the MCP server know about one kind of evaluation. */
export interface Section<Job = unknown, Result = unknown, Key = string, ResultKey = string> {
  /** In a suite file, and in its result. */
  key: Key;
  resultKey: ResultKey;
  title: string;
  /** Shown by editors. */
  summary: string;

  /** Absent for the section whose keys are at the top of a suite file. `target` is given where one may be asked. */
  schema?(data: DataField, target?: DataField): z.ZodType<Job>;
  resultSchema: z.ZodType<Result>;

  /** What can be gated, as help lists it. */
  gateMetrics: readonly string[];
  /** The usual spelling of one of those metrics, or `undefined` for any other text. */
  gateMetric(text: string): string | undefined;
  scores(result: Result): Omit<ScoreTable, "name">;
  /** How the section passes or fails by itself, given the gates that were applied. None, if only gates can fail it. */
  reasons(result: Result, gates: readonly DecidingGate[]): Reason[];

  /** Drawn by the terminal, Markdown and the page alike. */
  describe(result: Result): Block[];
  /** What became of each case, where cases pass or fail. */
  outcomes?(result: Result): CaseOutcome[];
  /** By default, a table of the cases that did not pass. The page has its own view of every case. */
  worstCases?(result: Result): Block[];
}

/** Whether a gate on one of `metrics`, and not the case itself, decides about a failed case with these tags. */
export function isLeftToGate(gates: readonly DecidingGate[], metrics: RegExp, one: Pick<ScoredCase, "tags">): boolean {
  return gates.some((gate) => metrics.test(gate.metric) && hasTag(one, gate.tag));
}

export function caseName({ id, variant }: Pick<CaseOutcome, "id" | "variant">): string {
  return variant === undefined ? id : `${id} (${variant})`;
}

/** A section of a suite, or a profile of a sweep. */
export interface ReportPart {
  /** What reasons call it. */
  key: string;
  title: string;
  /** Its name in JUnit. */
  testSuite: string;
  describe(): Block[];
  /** Which variant is best, where there are several. No gate says that, so it is shown beside the gates. */
  decision?(): Block[];
  variants?(): readonly string[];
  outcomes(): CaseOutcome[];
  worstCases?(): Block[];
  /** A failed case's input and reason, for the short report. */
  caseOf?(id: string, variant?: string): Pick<CaseOutcome, "input" | "why"> | undefined;
}

export interface Contents extends Pick<Report, "name" | "data" | "verdict"> {
  overview?: Block[];
  parts: ReportPart[];
  gates: readonly GateResult[];
  baseline?: BaselineResult;
  describeBaseline(): Block[];
  /** What changed beside the scores, and may explain a fault. */
  causes?: Block[];
}

/** Either side leaves the variant out where there is only one. */
export function isCase(one: Pick<CaseOutcome, "id" | "variant">, id: string, variant?: string): boolean {
  return one.id === id && (variant === undefined || (one.variant ?? variant) === variant);
}
