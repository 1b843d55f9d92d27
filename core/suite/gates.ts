import { InputError, quote } from "../base/error.ts";
import { type FindMetric, type GateTarget, unknownMetric } from "../scores/gates/settings.ts";
import type { Section } from "../scores/section.ts";
import { UNIT_RANGE } from "../scores/table.ts";
import { SECTIONS } from "../sections/table.ts";

export const GATE_METRICS: readonly string[] = SECTIONS.flatMap(({ gateMetrics }) => gateMetrics);

/** A metric's usual spelling, and the section that measures it. */
export function gateMetric(text: string): { name: string; section: Section } {
  for (const section of SECTIONS) {
    const name = section.gateMetric(text);
    if (name !== undefined) return { name, section };
  }
  throw unknownMetric(text, GATE_METRICS);
}

/** The metrics of one section that a suite's gates need. */
export function gatedIn(
  { gates, failOnDrop }: Record<"gates" | "failOnDrop", GateTarget[]>,
  section: Section,
): string[] {
  const metrics = [...gates, ...failOnDrop].map(({ metric }) => gateMetric(metric));
  return metrics.filter((metric) => metric.section === section).map(({ name }) => name);
}

/** Finds the metrics of the sections that `jobs` has. */
export function metricsOf(jobs: object): FindMetric {
  return (text) => {
    const { name, section: { key } } = gateMetric(text);
    if (Reflect.get(jobs, key) !== undefined) return { name, range: UNIT_RANGE };
    const remedy = key === "retrieval" && Reflect.get(jobs, "compare")
      ? "A comparison has no single value to gate: gate one run."
      : "Add the section or remove the gate.";
    throw new InputError(`the gate ${quote(name)} needs the ${key} section, which is absent. ${remedy}`);
  };
}
