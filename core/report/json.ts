import { isRecord } from "../base/values.ts";
import { unicodeEscape } from "../base/text.ts";

/** Values this deep, such as one query or case of a section, stay on one line. That halves a large result. */
const COMPACT_DEPTH = 3;
const PIECE_LENGTH = 1 << 20;

/** A small value, fully indented. */
export function renderJson(value: unknown): string {
  return `${harmless(JSON.stringify(value, null, 2))}\n`;
}

/** A result of any size, in pieces, so that it is never one string. */
export async function* renderResultJson(result: unknown): AsyncGenerator<string> {
  let piece = "";
  for (const part of partsOf(result, 0)) {
    piece += part;
    if (piece.length < PIECE_LENGTH) continue;
    yield harmless(piece);
    piece = "";
  }
  yield `${harmless(piece)}\n`;
}

function* partsOf(value: unknown, depth: number): Generator<string> {
  const isList = Array.isArray(value);
  const members = isList ? value : isRecord(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
  if (members.length === 0) return yield JSON.stringify(value);
  const newLine = `\n${"  ".repeat(depth)}`;
  let before = isList ? "[" : "{";
  for (const member of members) {
    const inner = isList ? member : (value as Record<string, unknown>)[member];
    const label = `${before}${newLine}  ${isList ? "" : `${JSON.stringify(member)}: `}`;
    if (depth + 1 === COMPACT_DEPTH) yield label + JSON.stringify(inner);
    else {
      yield label;
      yield* partsOf(inner, depth + 1);
    }
    before = ",";
  }
  yield newLine + (isList ? "]" : "}");
}

/** JSON.stringify leaves the second block of control characters raw, and terminals obey them. */
function harmless(json: string): string {
  return json.replace(/[\u007f-\u009f]/g, unicodeEscape);
}
