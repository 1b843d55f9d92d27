import { InputError } from "../base/error.ts";
import { count } from "../base/text.ts";
import { asText, isRecord, typeName } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import type { Data, DataOptions } from "../input/data.ts";
import { readPieces } from "../input/jsonl.ts";
import { LIMITS } from "../input/limits.ts";
import { isBlank } from "../input/lists.ts";
import type { Path } from "../input/parsed.ts";
import type { Source } from "../input/source.ts";
import { unreadSheets } from "../input/table_file.ts";
import { located, type Problem } from "../input/validate.ts";
import { isOutputLine, type OutputLine } from "./output_line.ts";
/** The lines of each id. Several are its samples. */
export type Outputs = Map<string, OutputLine[]>;

export const OUTPUT_FORMS = 'Write {id: output}, or records of {id, output} (from pandas, orient="records").';

const SAMPLES_OR_VALUE = 'with other keys beside "samples", this could be several outputs or one JSON value. ' +
  'Remove them, or wrap the value as {"samples": [value]}.';

/** A case with no id is known by its input, and so is its output. */
const ID_KEYS = ["id", "input", "question"];

const SHEET: DataOptions = {
  columns: [ID_KEYS, ["output", "retrieved", "trace"]],
  isText: (column) => column === "output",
};

export async function readOutputs(source: Source, context: RunContext): Promise<Outputs> {
  const outputs: Outputs = new Map();
  const problems: Problem[] = [];
  const faults: string[] = [];
  let total = 0;
  let sheets = "";

  function add(id: string, line: OutputLine, path: Path): void {
    const { output } = line;
    const samples = isRecord(output) && Array.isArray(output.samples) ? output.samples : undefined;
    if (samples && Object.keys(output!).length > 1) problems.push({ path, message: SAMPLES_OR_VALUE });
    const lines = samples?.map((output) => ({ ...line, output })) ?? [line];
    const earlier = outputs.get(id);
    if (earlier) lines.forEach((one) => earlier.push(one));
    else outputs.set(id, lines);
    total += lines.length;
  }

  function addRecord(item: unknown, path: Path, isSheet: boolean): void {
    const record = isRecord(item) ? item : {};
    const id = idIn(record);
    const { output, samples } = record;
    const fault = (message: string): void => void problems.push({ path, message });
    if (!id) fault('no id. Add "id", as text or a number.');
    else if (Array.isArray(samples) && output !== undefined) fault('both "output" and "samples". Keep one.');
    else if (Array.isArray(samples)) add(id, { ...record, output: { samples } }, path);
    else if (!isOutputLine(record)) fault('no output. Add "output", or a list of "samples".');
    else add(isSheet ? id.trim() : id, isSheet ? withoutEmptyCells(record) : record, [...path, "output"]);
  }

  for await (const piece of readPieces(source, SHEET)) {
    const data = "line" in piece ? piece.line() : piece.whole;
    sheets = unreadSheets(data.workbook);
    const records = "line" in piece ? undefined : recordsIn(data);
    if ("line" in piece) addRecord(data.value, [], false);
    else if (records) records.forEach((item, index) => addRecord(item, [index], data.format === "csv"));
    else for (const [id, output] of Object.entries(data.value as object)) add(id, { output }, [id]);
    if (problems.length > 0) faults.push(...located(data, problems.splice(0)).problems);
    if (faults.length >= LIMITS.problems) break;
  }
  if (faults.length > 0) throw new InputError(faults);
  context.onRead?.(source.name, `${count(total, "output")} for ${count(outputs.size, "id")}${sheets}`);
  return outputs;
}

/** The data as a list of records, or `undefined` when it maps ids to outputs. */
function recordsIn({ value, source }: Data): unknown[] | undefined {
  if (Array.isArray(value) && (value.length === 0 || value.some(isRecord))) return value;
  if (!isRecord(value)) throw new InputError(`${source.name}: not a file of outputs. ${OUTPUT_FORMS}`);
  return idIn({ id: value.id }) !== undefined && (isOutputLine(value) || "samples" in value) ? [value] : undefined;
}

function idIn(record: Record<string, unknown>): string | undefined {
  if ("id" in record) return ["string", "number"].includes(typeName(record.id)) ? asText(record.id) : undefined;
  return asText(record.input ?? record.question ?? null)?.trim();
}

function withoutEmptyCells(row: Record<string, unknown>): OutputLine {
  return Object.fromEntries(Object.entries(row).filter(([name, cell]) => name === "output" || !isBlank(cell)));
}
