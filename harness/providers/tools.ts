import { isRecord } from "../../core/base/values.ts";
import { withPlainRoot } from "./root_schema.ts";
import type { Tool } from "../../core/llm/types.ts";

/** OpenAI and Azure refuse more. Other providers do not. */
export const USUAL_TOOL_LIMIT = 128;

const NAME_LENGTH = 64;
const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions"];
const SCHEMA_HOLDERS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];

export interface Offer {
  tools: Tool[];
  /** Each tool's own name, by the name that models see. */
  originals: Map<string, string>;
}

/** Tools in the form that every provider accepts. */
export function offerOf(tools: readonly Tool[]): Offer {
  const acceptable = (name: string): string => name.replace(/[^A-Za-z0-9_-]/gu, "_").slice(0, NAME_LENGTH) || "_";
  const taken = new Set(tools.map(({ name }) => name).filter((name) => name === acceptable(name)));
  const freeName = (original: string): string => {
    const stem = acceptable(original);
    if (stem === original) return original;
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem.slice(0, NAME_LENGTH - `_${copy}`.length)}_${copy}`;
    taken.add(name);
    return name;
  };
  const offered = tools.map(withPlainRoot)
    .map((tool) => ({ ...tool, name: freeName(tool.name), parameters: filled(tool.parameters) }));
  return { tools: offered, originals: new Map(offered.map(({ name }, index) => [name, tools[index].name])) };
}

/** Adds the empty `properties` and `items` that some providers insist on. Values such as `default` are left alone. */
function filled<Schema>(schema: Schema): Schema {
  if (Array.isArray(schema)) return schema.map(filled) as Schema;
  if (!isRecord(schema)) return schema;
  const copy: Record<string, unknown> = { ...schema };
  const types = [schema.type].flat();
  if (types.includes("object")) copy.properties ??= {};
  if (types.includes("array")) copy.items ??= {};
  for (const keyword of SCHEMA_HOLDERS) if (keyword in copy) copy[keyword] = filled(copy[keyword]);
  for (const keyword of SCHEMA_MAPS) {
    const named = copy[keyword];
    if (!isRecord(named)) continue;
    // Some providers take only objects as schemas. `true` allows anything, and a `false` property can never be given.
    const usable = Object.entries(named).filter(([, inner]) => inner !== false || keyword !== "properties");
    copy[keyword] = Object.fromEntries(usable.map(([name, inner]) => [name, inner === true ? {} : filled(inner)]));
  }
  return copy as Schema;
}
