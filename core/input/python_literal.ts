import { InputError } from "../base/error.ts";
import { parseJson } from "./json.ts";

const WORDS: Readonly<Record<string, string>> = { True: "true", False: "false", None: "null", "(": "[" };
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };

/** The value of a Python literal as `repr` writes it, or `undefined` when it holds what JSON cannot. */
export function pythonLiteral(text: string): unknown {
  let json = "";
  for (let at = 0; at < text.length;) {
    const character = text[at];
    if (character === "'" || character === '"') {
      let end = at + 1;
      while (end < text.length && text[end] !== character) end += text[end] === "\\" ? 2 : 1;
      if (end >= text.length) return undefined;
      json += JSON.stringify(unescaped(text.slice(at + 1, end)));
      at = end + 1;
    } else {
      const start = at;
      while (at < text.length && text[at] !== "'" && text[at] !== '"') at++;
      json += text.slice(start, at).replace(/\b(?:True|False|None)\b|\(|,?\)/g, (token) => WORDS[token] ?? "]");
    }
  }
  try {
    return parseJson(json, "");
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function unescaped(body: string): string {
  return body.replace(
    /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:10|0[\da-f])[\da-f]{4}|.)/gs,
    (whole, code: string) =>
      code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : ESCAPES[code] ?? whole,
  );
}
