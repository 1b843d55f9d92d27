import { InputError, quote } from "../base/error.ts";
import { parseMeasure } from "../sections/retrieval/measure.ts";
import { NOISE } from "../stats/basics.ts";
import type { GateResult, Sections } from "./result.ts";

/** Something a gate can be set on. */
export interface GateMetric {
  name: string;
  /** The section of the suite that measures it. */
  section: "retrieval" | "agent" | "prompts";
  valueIn(sections: Sections): number | undefined;
}

export interface Gate {
  metric: string;
  threshold: number;
}

const CASE_METRICS: readonly GateMetric[] = [
  { name: "tool_calls", section: "agent", valueIn: ({ toolCalls }) => toolCalls?.score },
  { name: "tool_pass_rate", section: "agent", valueIn: toolPassRate },
  { name: "prompt_pass_rate", section: "prompts", valueIn: ({ regression }) => regression?.candidatePassRate },
];

export const CASE_METRIC_NAMES: readonly string[] = [...CASE_METRICS.map(({ name }) => name), "pass^k"];

function toolPassRate({ toolCalls }: Sections): number | undefined {
  return toolCalls && (toolCalls.passRate ?? Number(toolCalls.passed));
}

export function gateMetric(text: string): GateMetric {
  const name = text.trim().toLowerCase();
  const k = /^pass\^([1-9]\d*)$/.exec(name)?.[1];
  if (k) {
    const valueIn = (sections: Sections): number | undefined =>
      sections.toolCalls?.passHatK?.[k] ?? (k === "1" ? toolPassRate(sections) : undefined);
    return { name, section: "agent", valueIn };
  }
  if (name.startsWith("pass^")) throw new InputError(`${quote(text)} needs a number of trials, as in "pass^3".`);
  const known = CASE_METRICS.find((metric) => metric.name === name);
  if (known) return known;
  const measure = parseMeasure(text, CASE_METRIC_NAMES).name;
  return { name: measure, section: "retrieval", valueIn: ({ retrieval }) => retrieval?.metrics[measure] };
}

/** The name of a metric that one of the sections `present` measures, in its usual spelling. */
export function measurableName(
  text: string,
  present: { [Section in GateMetric["section"] | "compare"]?: unknown },
): string {
  const { name, section } = gateMetric(text);
  if (present[section] !== undefined) return name;
  const remedy = section === "retrieval" && present.compare
    ? "A comparison has no single value to gate: gate one run."
    : "Add the section or remove the gate.";
  throw new InputError(`the gate ${quote(name)} needs the ${section} section, which is absent. ${remedy}`);
}

export function meets(actual: number, threshold: number): boolean {
  return actual >= threshold - NOISE;
}

export function applyGates(sections: Sections, gates: readonly Gate[]): GateResult[] {
  return gates.map(({ metric, threshold }) => {
    const actual = gateMetric(metric).valueIn(sections);
    if (actual === undefined) throw notMeasured(metric);
    return { metric, threshold, actual, passed: meets(actual, threshold) };
  });
}

export function notMeasured(metric: string): InputError {
  const remedy = metric.startsWith("pass^")
    ? `It needs cases with at least ${metric.slice("pass^".length)} trials of every id.`
    : "Score the data again with that metric.";
  return new InputError(`the gate ${quote(metric)} has no value in this result. ${remedy}`);
}
