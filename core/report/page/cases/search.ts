import { isRecord } from "../../../base/values.ts";
import type { ShownCase } from "../../cases/model.ts";

/** The cases that show the text when open, in any case. An id in double quotes finds only that case. */
export function search(cases: readonly ShownCase[], typed: string): readonly ShownCase[] {
  const text = typed.trim();
  if (text === "") return cases;
  const quoted = /^["“](.+)["”]$/s.exec(text)?.[1];
  const named = cases.filter(({ id }) => id === quoted);
  if (named.length > 0) return named;
  // A pattern ignores case without copying the text. Between words it skips the marks that Markdown does not show.
  const words = text.split(/\s+/).map((word) => RegExp.escape(word));
  const pattern = new RegExp(words.join("[*_`]{0,3}\\s+[*_`]{0,3}"), "iu");
  const shows = (value: unknown, key = ""): boolean => {
    if (typeof value === "string") return key !== "tone" && key !== "digest" && pattern.test(value);
    if (Array.isArray(value)) return value.some((member) => shows(member));
    if (!isRecord(value)) return false;
    if (key === "args" && pattern.test(JSON.stringify(value))) return true;
    return Object.entries(value).some(([key, member]) => shows(member, key));
  };
  return cases.filter(({ id, input, tags, notes, answers }) =>
    shows([id, input, tags, notes]) || answers.some((answer) => shows(answer.parts()))
  );
}
