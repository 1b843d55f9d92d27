import type { RunContext } from "../../input/context.ts";
import type { Data, DataOptions } from "../../input/data.ts";
import { readPieces } from "../../input/jsonl.ts";
import { LIMITS } from "../../input/limits.ts";
import { InputError } from "../../base/error.ts";
import type { Path } from "../../input/parsed.ts";
import type { Source } from "../../input/source.ts";
import { located, type Problem } from "../../input/validate.ts";
import { isRecord, typeName } from "../../base/values.ts";
import { count } from "../../base/text.ts";
import type { Criterion, Ruling } from "./checks/check.ts";

export interface Output {
  /** Absent when it was null or had an error: the model was never heard from. */
  text?: string;
  /** The passages that the model was given. Never empty. */
  context?: string[];
  /** Filled in by the judge. */
  rulings?: Map<Criterion, Ruling>;
}

/** The samples of each id. */
export type Outputs = Map<string, Output[]>;

type Add = (id: string, output: unknown, path: Path, passages?: string[]) => void;

export const OUTPUT_FORMS = 'Write {id: output}, or records of {id, output} (from pandas, orient="records").';

/** An output or input as text. Any other JSON value becomes its JSON. */
export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}

const SHEET: DataOptions = { columns: ["id", "output"], isText: (column) => column === "output" };

export async function readOutputs(source: Source, context: RunContext): Promise<Outputs> {
  const outputs: Outputs = new Map();
  const problems: Problem[] = [];
  const faults: string[] = [];
  let total = 0;
  const add: Add = (id, output, path, passages) => {
    let samples = [output];
    if (isRecord(output) && Array.isArray(output.samples)) {
      samples = output.samples;
      if (Object.keys(output).length > 1) problems.push({ path, message: SAMPLES_OR_VALUE });
    }
    if (!outputs.has(id)) outputs.set(id, []);
    for (const sample of samples) outputs.get(id)!.push({ text: textOf(sample), context: passages });
    total += samples.length;
  };
  for await (const piece of readPieces(source, SHEET)) {
    const data = "line" in piece ? piece.line() : piece.whole;
    if ("line" in piece) addRecord(data.value, [], false, add, problems);
    else addAll(data, add, problems);
    if (problems.length > 0) faults.push(...located(data, problems.splice(0)).problems);
    if (faults.length >= LIMITS.problems) break;
  }
  if (faults.length > 0) throw new InputError(faults);
  context.onRead?.(source.name, `${count(total, "output")} for ${count(outputs.size, "id")}`);
  return outputs;
}

const SAMPLES_OR_VALUE = 'with other keys beside "samples", this could be several outputs or one JSON value. ' +
  'Remove them, or wrap the value as {"samples": [value]}.';

function addAll(data: Data, add: Add, problems: Problem[]): void {
  const records = recordsOf(data);
  if (records) records.forEach((item, index) => addRecord(item, [index], data.format === "csv", add, problems));
  else for (const [id, output] of Object.entries(data.value as object)) add(id, output, [id]);
}

/** The data as a list of records, or `undefined` when it maps ids to outputs. */
function recordsOf({ value, source }: Data): unknown[] | undefined {
  if (Array.isArray(value) && (value.length === 0 || value.some(isRecord))) return value;
  if (!isRecord(value)) throw new InputError(`${source.name}: not a file of outputs. ${OUTPUT_FORMS}`);
  return idOf(value) !== undefined && ("output" in value || "samples" in value || "error" in value)
    ? [value]
    : undefined;
}

function addRecord(item: unknown, path: Path, isSheet: boolean, add: Add, problems: Problem[]): void {
  const record = isRecord(item) ? item : {};
  const { output, samples } = record;
  const id = isSheet ? idOf(record)?.trim() : idOf(record);
  const fault = (message: string): void => void problems.push({ path, message });
  if (!id) fault('no id. Add "id", as text or a number.');
  else if (isError(record.error)) add(id, null, path);
  else if (output === undefined && !Array.isArray(samples)) fault('no output. Add "output", or a list of "samples".');
  else if (output === undefined) add(id, { samples }, path, passagesOf(record.context));
  else if (Array.isArray(samples)) fault('both "output" and "samples". Keep one.');
  else add(id, output, [...path, "output"], passagesOf(record.context));
}

/** Exports write "no passages" in many ways, and a sheet's cell holds a list as text. */
const NO_PASSAGE = /^(?:null|none|nan|n\/?a|false|[\s[\]{},"']*)$/i;

function passagesOf(context: unknown): string[] | undefined {
  if (context === undefined) return undefined;
  const passages = [context].flat().map((passage) => textOf(passage)?.trim() ?? "");
  const given = passages.filter((passage) => !NO_PASSAGE.test(passage));
  return given.length > 0 ? given : undefined;
}

/** Exports write "no error" in many ways. */
export function isError(error: unknown): boolean {
  return !/^(?:|null|none|nan|n\/?a|false|0|\{\}|\[\])$/i.test(textOf(error)?.trim() ?? "");
}

function idOf({ id }: Record<string, unknown>): string | undefined {
  return ["string", "number"].includes(typeName(id)) ? textOf(id) : undefined;
}
