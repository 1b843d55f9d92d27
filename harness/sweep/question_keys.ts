import { nearest } from "../../core/base/suggest.ts";
import { CHECK_TYPES } from "../../core/sections/prompts/checks/table.ts";

const NOTE_WORD = /^(?:notes?|comments?|meta|metadata)$/;

/** Words of which a key that demands something is made, here or in other tools' files. */
const ASSERTION_WORD = new RegExp(
  `^(?:${
    [
      "(?:expect|check|assert|forbid|prohibit|disallow|requir|verif|validat|i?contain|includ|exclud|match|allow).*",
      "must.*|should.*|shall|never|not|no|only|avoid|deny|denied|ban|banned|blocked|(?:black|white|block|deny)list",
      "max.*|min|minimum|limit|budget|threshold|timeout|tools?|calls?|toolcalls?|trajectory|args|arguments",
      "answers?|outputs?|response|gold|golden|truth|groundtruth|ideal|correct|target|reference|solution|wanted",
      "rubrics?|criteria|criterion|graders?|scorers?|keywords?|facts|snippets?|turns|regexp?|patterns?|schema|i?equals?",
    ].join("|")
  })$`,
);

/** Whether a key is the user's own, such as "author", and so is no misspelling of one in `known`. */
export function isOwnKey(key: string, present: readonly string[], known: readonly string[]): boolean {
  const name = key.toLowerCase();
  const meant = nearest(key, known);
  // "qid" or "uuid" beside "id" is no misspelling, and nor is "owner" of "order".
  return !meant || (meant === "id" && key !== "id" && present.includes("id")) || name === "owner" ||
    (meant === "tags" && !/^tags?$/.test(name));
}

/** Whether someone may have written a key to check something. Dropping it would let every answer pass. */
export function couldAssert(key: string): boolean {
  const words = key.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/[a-z]+/g) ?? [];
  if (NOTE_WORD.test(words[0] ?? "") || NOTE_WORD.test(words.at(-1) ?? "")) return false;
  return CHECK_TYPES.has(words.join("_")) || words.some((word) => ASSERTION_WORD.test(word));
}
