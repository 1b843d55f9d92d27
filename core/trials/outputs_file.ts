import { InputError } from "../base/error.ts";
import { count } from "../base/text.ts";
import { asText, isRecord } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type DataOptions, readBatches } from "../input/data.ts";
import { idOf, isBlank } from "../input/lists.ts";
import type { Source } from "../input/source.ts";
import { unreadSheets } from "../input/tables/table_file.ts";
import { located, type Problem } from "../input/validate.ts";
import { isOutputLine, OUTPUT_ROLES, type OutputLine } from "./output_line.ts";

/** The lines of each id. Several are its samples. */
export type Outputs = Map<string, OutputLine[]>;

export const OUTPUT_FORMS = 'Write {id: output}, or records of {id, output} (from pandas, orient="records").';

const SHEET: DataOptions = {
  columns: [["id", "input", "question"], ["output", "retrieved", "trace"]],
  roles: OUTPUT_ROLES,
  isText: (column) => column === "output",
};

export async function readOutputs(source: Source, context: RunContext): Promise<Outputs> {
  const outputs: Outputs = new Map();
  let total = 0;
  let sheets = "";

  /** Gives the fault of a record that cannot be added. */
  function add(id: string | undefined, record: OutputLine): string | undefined {
    const { output } = record;
    const inOutput = isRecord(output) && Array.isArray(output.samples) ? output.samples : undefined;
    const samples = Array.isArray(record.samples) ? record.samples : inOutput;
    if (!id) return 'no id. Add "id", as text or a number.';
    if (!samples && !isOutputLine(record)) return 'no output. Add "output", or a list of "samples".';
    if (samples !== inOutput && output !== undefined) return 'both "output" and "samples". Keep one.';
    if (inOutput && Object.keys(output!).length > 1) {
      return 'several outputs or one JSON value? Keep only "samples", or write {"samples": [value]}.';
    }
    const lines = samples?.map((output) => ({ ...record, output })) ?? [record];
    const earlier = outputs.get(id);
    if (earlier) lines.forEach((line) => earlier.push(line));
    else outputs.set(id, lines);
    total += lines.length;
  }

  for await (const data of readBatches(source, SHEET)) {
    const { value, format, workbook } = data;
    const problems: Problem[] = [];
    const report = (key: string | number, message?: string): unknown =>
      message && problems.push({ path: [key], message });
    const isOneRecord = isRecord(value) && idOf(value.id) && (isOutputLine(value) || "samples" in value);
    const records = isOneRecord ? [value] : value;
    if (isRecord(records)) {
      for (const id in records) report(id, add(id, { output: records[id] }));
    } else if (Array.isArray(records) && (records.length === 0 || records.some(isRecord))) {
      records.forEach((item, index) => {
        const record = isRecord(item) ? item : {};
        // A case with no id is known by its input, and so is its output.
        const id = "id" in record ? idOf(record.id) : asText(record.input ?? record.question ?? null)?.trim();
        report(index, format === "csv" ? add(id?.trim(), withoutEmptyCells(record)) : add(id, record));
      });
    } else throw new InputError(`${source.name}: not a file of outputs. ${OUTPUT_FORMS}`);
    if (problems.length > 0) throw located(data, problems);
    sheets = unreadSheets(workbook);
  }
  context.onRead?.(source.name, `${count(total, "output")} for ${count(outputs.size, "id")}${sheets}`);
  return outputs;
}

function withoutEmptyCells(row: Record<string, unknown>): OutputLine {
  return Object.fromEntries(Object.entries(row).filter(([name, cell]) => name === "output" || !isBlank(cell)));
}
