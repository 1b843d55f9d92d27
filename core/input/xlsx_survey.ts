// What read-excel-file does not tell. It reads errors, formulas with no result and merged cells as empty, which would
// lose a check unseen, and it fills a sheet out to its farthest cell before any limit could apply.
import { Parser } from "saxen";
import type { FormattedCell } from "./table_file.ts";

/** Rows and columns count from 1. */
export interface SheetSurvey {
  name: string;
  position: number;
  isHidden: boolean;
  /** The extent of the cells that hold something. */
  rows: number;
  columns: number;
  firstColumn: number;
  /** Cells merged downward, whose value belongs to each of their rows. */
  merged: { column: number; firstRow: number; lastRow: number }[];
  formatted: FormattedCell[];
  /** The row of the first cell that has no usable value, and why. */
  fault?: string;
}

type Attributes = Record<string, string | undefined>;

export function surveyWorkbook(parts: Record<string, Uint8Array>): SheetSurvey[] {
  const paths = new Map<string | undefined, string>();
  eachTag(parts["xl/_rels/workbook.xml.rels"], (tag, attributes) => {
    if (tag !== "Relationship") return;
    const { Id, Target = "" } = attributes();
    paths.set(Id, Target.startsWith("/") ? Target.slice(1) : `xl/${Target}`);
  });

  const listed: Attributes[] = [];
  let isCalculated = true;
  eachTag(parts["xl/workbook.xml"], (tag, attributes) => {
    if (tag === "sheet") listed.push(attributes());
    // Libraries that cannot calculate set this, and store nothing or 0 as each formula's result.
    if (tag === "calcPr") isCalculated = !["1", "true"].includes(attributes().fullCalcOnLoad ?? "");
  });

  const isFormat = formatsOfStyles(parts["xl/styles.xml"]);
  return listed.map((entry, index) => {
    const sheet: SheetSurvey = {
      name: entry.name ?? "",
      position: index + 1,
      isHidden: entry.state === "hidden" || entry.state === "veryHidden",
      rows: 0,
      columns: 0,
      firstColumn: Infinity,
      merged: [],
      formatted: [],
    };
    const id = Object.entries(entry).find(([key]) => key.endsWith(":id"))?.[1];
    if (!sheet.isHidden) surveySheet(parts[paths.get(id)!], sheet, isCalculated, isFormat);
    // Each part is read once, however many sheets claim it.
    paths.delete(id);
    return sheet;
  });
}

/** The number formats that show a cell as it is read, General and Text: built in, and spelt out. */
const PLAIN_FORMAT_IDS = ["0", "49"];
const PLAIN_FORMAT = /^(?:general|@)$/i;

/** For each style that a cell may name, whether it changes how a number looks. */
function formatsOfStyles(xml: Uint8Array | undefined): boolean[] {
  const plain = new Set<string | undefined>(PLAIN_FORMAT_IDS);
  const isFormat: boolean[] = [];
  let isInCellStyles = false;
  if (!xml) return isFormat;
  eachTag(xml, (tag, attributes) => {
    if (tag === "numFmt" && PLAIN_FORMAT.test(attributes().formatCode ?? "")) plain.add(attributes().numFmtId);
    if (tag === "cellXfs" || tag === "cellStyleXfs") isInCellStyles = tag === "cellXfs";
    if (tag === "xf" && isInCellStyles) isFormat.push(!plain.has(attributes().numFmtId ?? "0"));
  });
  return isFormat;
}

function surveySheet(xml: Uint8Array, sheet: SheetSurvey, isCalculated: boolean, isFormat: readonly boolean[]): void {
  let cell: Attributes = {};
  let lacksResult = false;
  const fault = (reason: string): void => {
    sheet.fault ??= `${placeOf(cell.r).row}: cell ${cell.r} holds ${reason}`;
  };
  const endCell = (): void => {
    if (!lacksResult) return;
    lacksResult = false;
    fault(
      "a formula that was never calculated. Open the workbook in a spreadsheet and save it. " +
        "If it is text that starts with =, write it as text, or use CSV or Parquet.",
    );
  };
  eachTag(xml, (tag, attributes) => {
    if (tag === "c") {
      endCell();
      cell = attributes();
      if (cell.t === "e") fault("an error, such as #N/A, in place of a value. Correct it or empty it.");
    } else if (tag === "f" || tag === "v" || tag === "is") {
      lacksResult = tag === "f" || (lacksResult && !isCalculated);
      const { row, column } = placeOf(cell.r);
      sheet.rows = Math.max(sheet.rows, row);
      sheet.columns = Math.max(sheet.columns, column);
      sheet.firstColumn = Math.min(sheet.firstColumn, column);
      const isNumber = tag === "v" && ["n", "d"].includes(cell.t ?? "n");
      if (isNumber && isFormat[Number(cell.s ?? 0)]) sheet.formatted.push({ row, column });
    } else if (tag === "row") {
      if (Number(attributes().r) > LAST_ROW) throw new Error("no such row");
    } else if (tag === "mergeCell") {
      const [first, last = first] = (attributes().ref ?? "").split(":").map(placeOf);
      if (last.row > first.row) sheet.merged.push({ column: first.column, firstRow: first.row, lastRow: last.row });
    } else if (tag === "extLst") {
      // Extensions have formulas of their own, which belong to no cell.
      return "stop";
    }
  });
  endCell();
}

const LAST_ROW = 1_048_576;

/** Calls `onTag` for each opening tag, named without its prefix. Throws if the XML is cut short. */
function eachTag(xml: Uint8Array, onTag: (tag: string, attributes: () => Attributes) => "stop" | void): void {
  const parser = new Parser();
  let depth = 0;
  let isStopped = false;
  parser.on("openTag", (tag: string, attributes: () => Attributes) => {
    depth++;
    isStopped ||= onTag(tag.slice(tag.indexOf(":") + 1), attributes) === "stop";
  });
  parser.on("closeTag", () => void depth--);
  parser.parse(new TextDecoder().decode(xml));
  if (depth !== 0 || !xml) throw new Error("incomplete XML");
}

function placeOf(address = ""): { row: number; column: number } {
  const [, letters, digits] = /^([A-Z]+)(\d+)$/.exec(address)!;
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { row: Number(digits), column };
}

/** A cell's name, such as AB12. */
export function addressOf(row: number, column: number): string {
  let letters = "";
  for (let left = column; left > 0; left = Math.floor((left - 1) / 26)) {
    letters = String.fromCharCode(65 + (left - 1) % 26) + letters;
  }
  return letters + row;
}
