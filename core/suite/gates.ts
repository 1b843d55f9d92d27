import { InputError, quote } from "../base/error.ts";
import { nearest, unknownMetric } from "../base/suggest.ts";
import { cases } from "../results/cases/section.ts";
import { rowMetric } from "../results/runs/scores.ts";
import { SECTIONS } from "../results/table.ts";
import { type FindMetric, type GateSettings, gatesOf, type GateTarget } from "../scores/gates/settings.ts";
import type { Section } from "../scores/section.ts";
import { fieldsOf, recordsOf } from "../trials/traces/fields.ts";
const GATE_METRICS: readonly string[] = [...new Set(SECTIONS.flatMap(({ gateMetrics }) => gateMetrics))];

/** A metric's usual spelling, and the sections that can measure it. The suite's own cases come last. */
export function gateMetric(text: string): { name: string; sections: Section[] } {
  const sections = SECTIONS.filter((section) => section.gateMetric(text) !== undefined)
    .sort((a, b) => Number(a === cases) - Number(b === cases));
  if (sections.length === 0) throw unknownMetric(text, GATE_METRICS);
  return { name: sections[0].gateMetric(text)!, sections };
}

/** The metrics of one section that a suite's gates need. */
export function gatedIn(
  { gates, failOnDrop }: Record<"gates" | "failOnDrop", GateTarget[]>,
  section: Section,
): string[] {
  return [...gates, ...failOnDrop].flatMap(({ metric }) => section.gateMetric(metric) ?? []);
}

/** Gates on the sections that `jobs` has. `own` has the scorers and dimensions of its cases, as written or as read. */
export function suiteGates(
  settings: GateSettings,
  jobs: object,
  own: { scorers?: unknown; dimensions?: unknown } = {},
): ReturnType<typeof gatesOf> {
  const dimensions = recordsOf(own.dimensions).map(({ name }) => String(name));
  const names = [...Object.keys(fieldsOf(own.scorers)), ...dimensions];
  const find: FindMetric = (text) => {
    if (names.includes(text)) return rowMetric(text, dimensions);
    const near = nearest(text, names);
    if (near && !SECTIONS.some((section) => section.gateMetric(text))) {
      throw new InputError(`unknown metric ${quote(text)}. Did you mean ${quote(near)}?`);
    }
    const { name, sections } = gateMetric(text);
    if (sections.some(({ key }) => Reflect.get(jobs, key) !== undefined)) return rowMetric(name);
    const [{ key }] = sections;
    const remedy = key === "retrieval" && Reflect.get(jobs, "compare")
      ? "A comparison has no single value to gate: gate one run."
      : "Add the section or remove the gate.";
    throw new InputError(`the gate ${quote(name)} needs the ${key} section, which is absent. ${remedy}`);
  };
  return gatesOf(settings, find, names);
}
