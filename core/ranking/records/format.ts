import { Buffer } from "node:buffer";
import { InputError } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import { findHeader, type Header } from "../../input/header.ts";
import { isMappedHeader } from "../../input/mapping.ts";
import { LIST_ROLES, Names, plainName } from "../../input/names.ts";
import { at } from "../../input/parsed.ts";
import type { HitFields } from "../../trials/hits.ts";
import { type Columns, type Layout, namedColumns, type Purpose } from "../scan/layout.ts";
import { looksLikeJson, type Opened } from "../scan/opened.ts";
import { positionalLayout } from "../scan/positional.ts";
import { MAX_FIELDS } from "../scan/splitters.ts";
import { firstValue } from "./batches.ts";

/** A run with a row for each hit is scanned past this size, which loses only the excerpts of its text. */
const LARGE_BYTES = 32 * 1024 * 1024;
const LIST_CELL = /(?:^|[,;|\t])"?\[(?:\s*['"\d{[(].*)?\]"?(?:$|[,;|\t])/m;
const YAML_START = /^(?:\s*#.*\n)*\s*(?:---\s|- +\w+: |[^\s:]+:(?: +[[{]|[ \r]*\n *(?:- | \S)))/;

interface Needs extends HitFields {
  purpose: Purpose;
  /** Whether the hits' text matters, whatever it costs. */
  text?: boolean;
}

/** A file of plain ids and numbers has a `layout` for the fast byte scanners. Any other is parsed into records. */
export function formatOf(opened: Opened, needs: Needs): { layout?: Layout; header?: Header } {
  const { sample, source, isWhole } = opened;
  if (isWhole && !/[^\s[\]]/.test(sample)) {
    throw new InputError(`${source.name}: the file is empty. Check the step that wrote it.`);
  }
  if (/^\s*```/.test(sample)) {
    throw new InputError(`${source.name}:1: the data is inside a Markdown code fence. Remove the \`\`\` lines.`);
  }
  if (looksLikeJson(sample)) return { layout: source.fields ? undefined : jsonLayout(opened, needs) };
  if (/\.ya?ml(\.gz)?$/i.test(source.name)) return {};
  // Given a sheet of questions alone, the reader of records can say which columns it lacks.
  const found = findHeader(sample, (names) => isMappedHeader(source, names) || isHeader(names, needs)) ??
    findHeader(sample, isQuestionSheet);
  const header = found && !isComment(found, sample) ? found : undefined;
  const isRich = header ? !isPlainRow(header.names, opened, needs) || LIST_CELL.test(sample) : YAML_START.test(sample);
  if (source.fields || isRich) return { header };
  const plain = header ?? findHeader(sample, (names) => names[0] !== "#" && isRow(names) && !isData(names), [" "]);
  return { layout: plain ? tableLayout(opened, plain, needs.purpose) : positionalLayout(opened, needs.purpose) };
}

function isHeader(written: string[], { purpose, docId }: Needs): boolean {
  const names = new Names(written);
  const hasDocuments = names.has("doc", ...LIST_ROLES[purpose === "qrels" ? "qrels" : "run"]) ||
    written.map(plainName).includes(plainName(docId ?? "?"));
  return hasDocuments && names.has("query", "recordId") && !isData(written);
}

function isQuestionSheet(written: string[]): boolean {
  const names = new Names(written);
  // Two columns may be a query and a document with no header, unless both are names that we know.
  const isNamed = written.length > 2 ||
    (written.length === 2 && names.has("recordId", "tags", "remark", ...LIST_ROLES.run));
  return isNamed && names.has("question") && !isData(written);
}

/** Whether it is a comment, or a row with numbers whose ids happen to be column names. */
function isData(written: string[]): boolean {
  return /^#./.test(written[0]) || written.some((name) => DECIMAL.test(name) && name !== "0");
}

/** "#" heads a column of row numbers only if the next row has a cell for it. Over TREC's lines, it starts a comment. */
function isComment({ names, delimiter, end }: Header, sample: string): boolean {
  const [row] = sample.slice(end).trimStart().split("\n", 1);
  return names[0] === "#" && delimiter === "\t" && row.split(delimiter).length === names.length - 1;
}

function isRow(written: string[]): boolean {
  const names = new Names(written);
  return names.has("query") && names.has("doc");
}

/** Whether the scanners would lose nothing of a row with these fields. */
function isPlainRow(written: string[], { source }: Opened, needs: Needs): boolean {
  if (!isRow(written) || needs.docId || needs.docText) return false;
  const names = new Names(written);
  if (needs.purpose === "qrels") {
    const hasBoth = names.has("question") && names.get("question") !== names.get("query");
    return !hasBoth && !names.has("tags", "snippets", "oneSnippet");
  }
  if (!names.has("docText")) return true;
  return !needs.text && source.kind === "file" && Deno.statSync(source.path).size >= LARGE_BYTES;
}

function tableLayout({ source, sample }: Opened, header: Header, asked: Purpose): Layout {
  const { names, delimiter } = header;
  return at(() => `${source.name}:${header.line}`, () => {
    if (names.length > MAX_FIELDS) throw new InputError(`more than the limit of ${MAX_FIELDS} columns. Drop some.`);
    const { columns, purpose } = namedColumns(names, asked);
    const used = usedNames(names, columns);
    if (used.some((name) => names.indexOf(name) !== names.lastIndexOf(name))) {
      throw new InputError("a column name is a duplicate. Keep one.");
    }
    const system = new Names(names).indexOf("system");
    return {
      syntax: { delimiter },
      description: `a table with ${used.join(", ")}`,
      purpose,
      start: { at: Buffer.byteLength(sample.slice(0, header.end)), line: header.lastLine },
      columns,
      minFields: delimiter === " " ? names.length : Math.max(...Object.values(columns)) + 1,
      fields: names.length,
      system: asked === "qrels" || system < 0 ? undefined : system,
    };
  });
}

function jsonLayout(opened: Opened, needs: Needs): Layout | undefined {
  const value = firstValue(opened.sample);
  const isList = Array.isArray(value);
  const first = isList ? value[0] : value;
  if (!isRecord(first)) return undefined;
  const isNested = (item: unknown): item is object => typeof item === "object" && item !== null;
  const holdsIds = (item: unknown): boolean => isNested(item) && !Object.values(item).some(isNested);
  if (!isList && Object.values(first).every(holdsIds) && !("mteb_model_meta" in first || "relevant_docs" in first)) {
    return { syntax: "nested", description: "JSON by query", purpose: needs.purpose };
  }
  const names = Object.keys(first);
  if (!isPlainRow(names, opened, needs) || isNested(first[new Names(names).get("doc")!])) return undefined;
  const { columns, purpose } = at(() => `${opened.source.name}:1`, () => namedColumns(names, needs.purpose));
  const keys = usedNames(names, columns);
  return {
    syntax: { keys, isList },
    description: `JSON records with ${keys.join(", ")}`,
    purpose,
    columns: { query: 0, doc: 1, value: keys.indexOf(names[columns.value]), rank: keys.indexOf(names[columns.rank]) },
    minFields: keys.length,
    fields: keys.length,
  };
}

function usedNames(names: string[], columns: Columns): string[] {
  return Object.values(columns).filter((column) => column >= 0).map((column) => names[column]);
}
