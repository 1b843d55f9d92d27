import { InputError } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import type { Purpose, RecordLayout } from "./layout.ts";
import type { Opened } from "./opened.ts";

const SAMPLED_LINES = 200;

/** The layouts that need no header, by their number of columns. */
const QRELS_FORMS = [
  { name: "pairs", fields: ["query", "doc"] },
  { name: "qrels", fields: ["query", "doc", "grade"] },
  { name: "TREC qrels", fields: ["query", "iteration", "doc", "grade"] },
];
const RUN_FORMS = [
  { name: "pairs", fields: ["query", "doc"] },
  { name: "MS MARCO run", fields: ["query", "doc", "rank"] },
  { name: "MS MARCO run", fields: ["query", "doc", "rank", "score"] },
  { name: "TREC run", fields: ["query", "Q0", "doc", "rank", "score"] },
  { name: "TREC run", fields: ["query", "Q0", "doc", "rank", "score", "tag"] },
];

/** The layout of a file with no header, from its first lines. */
export function positionalLayout({ source, sample, isWhole }: Opened, purpose: Purpose): RecordLayout {
  const all = sample.split(/\r\n?|\n/, SAMPLED_LINES + 1);
  if (all.length > 1 && (!isWhole || all.length > SAMPLED_LINES)) all.pop();
  const isData = (line: string): boolean => /[^\s,;]/.test(line) && !/^ *#/.test(line);
  const lines = all.filter(isData);
  const refuse = (message: string): never => {
    throw new InputError(`${source.name}:${Math.max(1, all.findIndex(isData) + 1)}: ${message}`);
  };
  if (lines.length === 0) refuse("found only comments and empty lines. Check the step that wrote the file.");

  const delimiter = delimiterOf(lines);
  const rows = lines.map((line) => cellsOf(line, delimiter));
  const forms = purpose === "qrels" ? QRELS_FORMS : RUN_FORMS;
  const form = forms.findLast(({ fields }) => fields.length <= rows[0].length);
  const numbers = ["grade", "score", "rank"].map((role) => form?.fields.indexOf(role) ?? -1).filter((at) => at >= 0);
  if (form?.name.startsWith("TREC") && hasDocumentsSecond(rows, numbers)) {
    refuse(
      `there is no header, and the columns are not TREC's "${form.fields.join(" ")}". ` +
        "Add a header that names them, such as query_id, doc_id and relevance or score.",
    );
  }
  const isKnown = form?.name === "pairs"
    ? rows.every((row) => row.length === 2) && (delimiter !== " " || rows.length > 1)
    : numbers.some((at) => /\d|nan|inf|true|false|^(yes|no)$/i.test(rows[0][at]));
  if (!form || !isKnown) {
    const example = purpose === "qrels"
      ? '"question, relevant_docs, snippet" or "query_id, doc_id, relevance"'
      : "query_id, doc_id, score";
    return refuse(
      `not ${purpose === "qrels" ? "qrels" : "a run"} in a known format. Use JSON, lines of ` +
        `"${forms.at(-1)!.fields.join(" ")}" with any title starting with #, or a table with a header like ${example}.`,
    );
  }
  const { name, fields } = form;
  const isMarco = name === "MS MARCO run";
  if (isMarco && fields.length === 4 && looksLikeQrels(rows)) {
    refuse('this looks like qrels ("query 0 doc grade") and not a run. Give the qrels first, then the run.');
  }
  if (isMarco && fields.length === 3 && looksLikeScores(rows)) {
    refuse('the third column falls like a score, where a rank is expected. Add the header "query_id doc_id score".');
  }
  return {
    syntax: { delimiter },
    description: `${name}: ${fields.join(" ")}`,
    purpose: purpose === "score" && !fields.includes("score") ? "rank" : purpose,
    columns: {
      query: 0,
      doc: fields.indexOf("doc"),
      value: fields.indexOf(purpose === "qrels" ? "grade" : "score"),
      rank: fields.indexOf("rank"),
    },
    minFields: fields.length,
    fields: fields.length,
    hasTrailingText: name.startsWith("TREC"),
    system: fields.includes("tag") ? fields.indexOf("tag") : undefined,
    hasComments: true,
    isRankAssumed: isMarco,
  };
}

/** Whatever white space divides them: a query, Q0, a document, two numbers and a tag. */
function isTrecLine(line: string): boolean {
  const fields = cellsOf(line, " ");
  return fields.length === 6 && /^Q?0$/i.test(fields[1]) && DECIMAL.test(fields[3]) && DECIMAL.test(fields[4]);
}

function delimiterOf(lines: readonly string[]): string {
  if (lines.every(isTrecLine)) return " ";
  const ofPairs = ["\t", ";", ","].find((mark) =>
    lines.every((line) =>
      cellsOf(line, mark).length === 2 && !/^\s*\S+\s+Q?0\s+\S+\s+\S/i.test(line) &&
      !/\s[\d.]+\s*$/.test(line.replace(mark, "_"))
    )
  );
  if (ofPairs) return ofPairs;
  // Splitting at tabs alone lets ids hold spaces, unless a line shows that spaces separate too.
  const isTabbed = (line: string): boolean => {
    const cells = cellsOf(line, "\t");
    const words = cellsOf(line, " ");
    if (cells.length < 3 || cells.includes("")) return false;
    return cells.length === words.length || (!/^Q?0$/i.test(words[1]) || cells[1] === words[1] && cells.length > 3) &&
        cells.slice(2).some((cell) => DECIMAL.test(cell));
  };
  if (lines.every(isTabbed)) return "\t";
  return [";", ","].find((mark) =>
    new RegExp(`^\\s*[^\\s${mark}]+ ?${mark}[^${mark}]+${mark}`).test(lines[0]) &&
    !/^\S+\s+Q?0\s/i.test(lines[0])
  ) ?? " ";
}

function cellsOf(line: string, delimiter: string): string[] {
  if (delimiter === " ") return line.trim().split(/[ \t\v\f]+/);
  const cells = line.split(delimiter).map((cell) => cell.trim());
  while (cells.at(-1) === "") cells.pop();
  return cells;
}

/** TREC's second column is a constant or a small number. These rows have an id there, and a number after it. */
function hasDocumentsSecond(rows: readonly string[][], numbers: readonly number[]): boolean {
  if (!rows.every((row) => DECIMAL.test(row[2] ?? "") && !/^Q?0$/i.test(row[1]))) return false;
  const names = new Set(rows.map((row) => row[1]).filter((cell) => !/^Q?[\d.]+$/i.test(cell)));
  return names.size > 1 || numbers.some((at) => !/^[-+.\d]|^(nan|inf|true|false|yes|no)$/i.test(rows[0][at]));
}

function looksLikeQrels(rows: readonly string[][]): boolean {
  return /^Q0$/i.test(rows[0][1]) || (rows.length > 1 && rows.every((row) => row[1] === "0"));
}

/** Whole-number scores read as ranks would turn every ranking upside down. */
function looksLikeScores(rows: readonly string[][]): boolean {
  const steps = rows.slice(1).flatMap((row, index) => row[0] === rows[index][0] ? [+row[2] - +rows[index][2]] : []);
  return steps.some((step) => step < 0) && steps.every((step) => step <= 0) && rows.every((row) => +row[2] > 1);
}
