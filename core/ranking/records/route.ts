import { InputError } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import { LIST_ROLES, Names, plainName, type Side } from "../../input/names.ts";
import { findHeader, type Header } from "../../input/header.ts";
import { isMappedHeader } from "../../input/mapping.ts";
import type { HitFields } from "../../trials/hits.ts";
import type { Opened } from "../scan/opened.ts";
import { firstValue, looksLikeJson } from "./batches.ts";

/** A run with a row for each hit is scanned past this size, which loses only the excerpts of its text. */
const LARGE_BYTES = 32 * 1024 * 1024;
const LIST_CELL = /(?:^|[,;|\t])"?\[(?:\s*['"\d{[(].*)?\]"?(?:$|[,;|\t])/m;
const YAML_START = /^(?:\s*#.*\n)*\s*(?:---\s|- +\w+: |[^\s:]+:(?: +[[{]|[ \r]*\n *(?:- | \S)))/;

interface Needs extends HitFields {
  side: Side;
  /** Whether the hits' text matters, whatever it costs. */
  text?: boolean;
}

/**
 * Returns `undefined` if the fast byte scanners can read the file, which needs plain ids and numbers. Otherwise it is
 * parsed into records, with `header` if it is a table.
 */
export function recordFormat(opened: Opened, needs: Needs): { header?: Header } | undefined {
  const { sample, source } = opened;
  if (/^\s*```/.test(sample)) {
    throw new InputError(`${source.name}:1: the data is inside a Markdown code fence. Remove the \`\`\` lines.`);
  }
  if (looksLikeJson(sample)) return source.fields || isRichJson(opened, needs) ? {} : undefined;
  if (/\.ya?ml(\.gz)?$/i.test(source.name)) return {};
  // Given a sheet of questions alone, the reader of records can say which columns it lacks.
  const header = findHeader(sample, (names) => isMappedHeader(source, names) || isHeader(names, needs)) ??
    findHeader(sample, isQuestionSheet);
  const isRich = header
    ? hasRichFields(header.names, opened, needs) || LIST_CELL.test(sample)
    : YAML_START.test(sample);
  return source.fields || isRich ? { header } : undefined;
}

function isHeader(written: string[], { side, docId }: Needs): boolean {
  const names = new Names(written);
  const hasDocuments = names.has("doc", ...LIST_ROLES[side]) ||
    written.map(plainName).includes(plainName(docId ?? "?"));
  return hasDocuments && names.has("query", "recordId") && !isDataOrComment(written);
}

function isQuestionSheet(written: string[]): boolean {
  const names = new Names(written);
  // Two columns may be a query and a document with no header, unless both are names that we know.
  const isNamed = written.length > 2 ||
    (written.length === 2 && names.has("recordId", "tags", "remark", ...LIST_ROLES.run));
  return isNamed && names.has("question") && !isDataOrComment(written);
}

/** Numbers mean a row of data whose ids happen to be column names. */
export function isDataOrComment(written: string[]): boolean {
  // Alone in its cell, "#" heads the column of row numbers.
  return /^#./.test(written[0]) || written.some((name) => DECIMAL.test(name) && name !== "0");
}

function isRichJson(opened: Opened, needs: Needs): boolean {
  const value = firstValue(opened.sample);
  const first = Array.isArray(value) ? value[0] : value;
  if (!isRecord(first)) return false;
  const isNested = (item: unknown): item is object => typeof item === "object" && item !== null;
  const values = Object.values(first);
  const keys = Object.keys(first);
  const names = new Names(keys);
  if (names.has("query") && names.has("doc") && !isNested(first[names.get("doc")!])) {
    return hasRichFields(keys, opened, needs);
  }
  if (values.every(isNested) && first === value) {
    return "mteb_model_meta" in first || "relevant_docs" in first ||
      values.some((hits) => Object.values(hits).some(isNested));
  }
  return values.some(isNested) || names.has(...LIST_ROLES[needs.side]) || needs.docId !== undefined;
}

function hasRichFields(written: string[], { source }: Opened, needs: Needs): boolean {
  const names = new Names(written);
  if (!names.has("doc") || !names.has("query") || needs.docId || needs.docText) return true;
  if (needs.side === "qrels") {
    const hasBoth = names.has("question") && names.get("question") !== names.get("query");
    return hasBoth || names.has("tags", "snippets", "oneSnippet");
  }
  if (!names.has("docText")) return false;
  return needs.text || source.kind !== "file" || Deno.statSync(source.path).size < LARGE_BYTES;
}
