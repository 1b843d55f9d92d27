import { allOrProblems, InputError, quote } from "../base/error.ts";
import { nearest, unknownMetric } from "../base/suggest.ts";
import { isRecord } from "../base/values.ts";
import type { Data } from "../input/data.ts";
import type { Path } from "../input/parsed.ts";
import { located, problemsAt } from "../input/validate.ts";
import { cases } from "../results/cases/section.ts";
import { rowMetric } from "../results/runs/scores.ts";
import { SECTIONS } from "../results/table.ts";
import {
  type DropGate,
  type FindMetric,
  type Gate,
  type GateSettings,
  gatesOf,
  type GateTarget,
  merged,
  parseSetting,
} from "../scores/gates/settings.ts";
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

/** A suite file's gates. Every fault is thrown with its place. */
export async function writtenGates(data: Data): Promise<{ gates: Gate[]; failOnDrop: DropGate[] }> {
  const [floors, ceilings, drops, rises] = await allOrProblems([
    () => gatesAt<Gate>(data, "gates", "failUnder"),
    () => gatesAt<Gate>(data, "ceilings", "failOver"),
    () => gatesAt(data, "failOnDrop", "failOnDrop"),
    () => gatesAt(data, "failOnRise", "failOnRise"),
  ]);
  return { gates: [...floors, ...ceilings], failOnDrop: [...drops, ...rises] };
}

/** The gates under `key`, written as a mapping or as `name=value` texts. The schema reports any other shape. */
async function gatesAt<Item extends GateTarget>(data: Data, key: string, kind: keyof GateSettings): Promise<Item[]> {
  const suite = fieldsOf(data.value);
  const written = suite[key];
  const at = (path: Path, step: () => Item[]): Item[] => {
    try {
      return step();
    } catch (error) {
      throw located(data, problemsAt([key, ...path], error));
    }
  };
  const read = (place: string | number, value: unknown): Item[] => {
    const text = isRecord(written) ? `${place}=${value}` : String(value);
    const setting = typeof value === "string" ? parseSetting(text) : [place, value ?? undefined];
    return Object.values(suiteGates({ [kind]: [setting] }, suite, suite)).flat() as Item[];
  };
  const isBound = kind === "failUnder" || kind === "failOver";
  // The schema reports any other value, except under `__proto__`, which Zod skips.
  const isReadable = ([name, value]: [string, unknown]): boolean =>
    typeof value === "number" || name === "__proto__" || (!isBound && (value === null || typeof value === "string"));
  const entries = isRecord(written)
    ? Object.entries(written).filter(isReadable)
    : [...[written].flat().entries()].filter(([, text]) => typeof text === "string");
  const items = await allOrProblems(entries.map(([place, value]) => () => at([place], () => read(place, value))));
  return at([], () => merged([], items.flat()));
}
