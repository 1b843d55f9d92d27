import { stringify } from "csv-stringify/sync";
import { cachedInput } from "../peers.ts";

export interface Workload {
  cases: number;
  /** Gives each case a pattern and a schema of its own, and says in what the schemas differ. */
  distinct?: "constants" | "fields";
}

export interface Inputs {
  golden: string;
  baseline: string;
  candidate: string;
}

/** The candidate gets one case in this many wrong. */
export const WRONG_EVERY = 100;

const FIELD_SCHEMAS = [
  { type: "string", maxLength: 80 },
  { type: "number", minimum: 0 },
  { type: "boolean" },
  { type: "array", items: { type: "string" } },
  { type: "object", required: ["id"], properties: { id: { type: "integer" } } },
];

/** Optional fields, whose names and kinds follow from the digits of the index. */
function ownFields(index: number): object {
  const digits = [...index.toString(FIELD_SCHEMAS.length)].map(Number);
  return Object.fromEntries(digits.map((digit, at) => [`field_${index}_${at}`, FIELD_SCHEMAS[digit]]));
}

function row(
  index: number,
  distinct?: Workload["distinct"],
): Record<"id" | "input" | "contains" | "regex" | "json_schema", string> {
  const schema = {
    type: "object",
    required: ["order", "status", "reply"],
    properties: {
      order: distinct === "constants" ? { const: index } : { type: "integer" },
      status: { enum: ["refunded", "pending"] },
      reply: { type: "string" },
      ...distinct === "fields" && ownFields(index),
    },
  };
  return {
    id: `case-${index}`,
    input: `Where is the refund for order ${index}?`,
    contains: `order ${index} was refunded`,
    regex: distinct ? `order ${index} .*within \\d+ days` : "within \\d+ days",
    json_schema: JSON.stringify(schema),
  };
}

function output(index: number, side: "baseline" | "candidate"): string {
  const status = side === "candidate" && index % WRONG_EVERY === 0 ? "lost" : "refunded";
  const reply = `Thanks for asking. Your order ${index} was ${status}, and the money arrives within ${index % 9} days.`;
  return JSON.stringify({ order: index, status, reply });
}

const indexes = (length: number): number[] => Array.from({ length }, (_, index) => index);

function file(name: string, { cases, distinct }: Workload, text: () => string): Promise<string> {
  return cachedInput(
    `prompts-${cases}${distinct ? `-${distinct}` : ""}-${name}`,
    (path) => Deno.writeTextFile(path, text()),
  );
}

export async function inputsFor(workload: Workload, format: "json" | "csv"): Promise<Inputs> {
  const all = indexes(workload.cases);
  const golden = (): string => {
    const rows = all.map((index) => row(index, workload.distinct));
    if (format === "csv") return stringify(rows, { header: true });
    return JSON.stringify(rows.map(({ id, input, contains, regex, json_schema }) => ({
      id,
      input,
      checks: [
        { type: "contains", value: contains },
        { type: "regex", pattern: regex },
        { type: "json_schema", schema: JSON.parse(json_schema) },
      ],
    })));
  };
  const outputs = (side: "baseline" | "candidate"): Promise<string> =>
    file(`${side}.${format}`, workload, () => {
      const pairs = all.map((index) => [row(index).id, output(index, side)]);
      return format === "csv" ? stringify([["id", "output"], ...pairs]) : JSON.stringify(Object.fromEntries(pairs));
    });
  return {
    golden: await file(`golden.${format}`, workload, golden),
    baseline: await outputs("baseline"),
    candidate: await outputs("candidate"),
  };
}

/** The same checks on the candidate's outputs, which the echo provider hands back. It is spared the baseline. */
export function promptfooConfig(workload: Workload): Promise<string> {
  const test = (index: number): object => {
    const { contains, regex, json_schema } = row(index, workload.distinct);
    const assert = [
      { type: "icontains", value: contains },
      { type: "regex", value: regex },
      { type: "is-json", value: JSON.parse(json_schema) },
    ];
    return { vars: { output: output(index, "candidate") }, assert };
  };
  return file(
    "promptfoo.json",
    workload,
    () => JSON.stringify({ prompts: ["{{output}}"], providers: ["echo"], tests: indexes(workload.cases).map(test) }),
  );
}

/** Russian outputs, and for each a pattern of its own with word boundaries. Every case passes. */
export async function boundaryInputs(cases: number): Promise<Inputs> {
  const all = indexes(cases);
  const check = (index: number): object => ({ type: "regex", pattern: `(?i)\\bзаказ ${index}\\b` });
  const golden = all.map((id) => ({ id, checks: [check(id)] }));
  const outputs = all.map((id) => ({ id, output: `Заказ ${id} возвращён, деньги придут через три дня.` }));
  const baseline = await file("boundary-outputs.json", { cases }, () => JSON.stringify(outputs));
  return {
    golden: await file("boundary-golden.json", { cases }, () => JSON.stringify(golden)),
    baseline,
    candidate: baseline,
  };
}
