/** Text with only earlier code points, and typographic punctuation, is always in normal form. */
const MAY_COMBINE = /[\u0300-\u200f\u2028-\uffff]/;

/** Text in the form it is compared in, where an accent is the same however it was typed. */
export function nfc(text: string): string {
  if (!MAY_COMBINE.test(text)) return text;
  if (!mayHavePile(text)) return text.normalize("NFC");
  // Normalising a long run of accents takes quadratic time. No real text has one, so it is split.
  return text.split(/(\p{M}{500})/u).map((piece) => piece.normalize("NFC")).join("");
}

/** Samples the text, as a full search for 500 accents is slower than normalising it. */
function mayHavePile(text: string): boolean {
  for (let at = 250; at < text.length; at += 250) {
    if (/\p{M}{5}/u.test(text.slice(at, at + 12))) return true;
  }
  return false;
}

/** Covers the small letters whose capital has another small form, such as ß, ς and ligatures. */
const SECOND_FORMS = /[µßıŉſǰ\u0345ΐΰς\u03d0-\u03f5\u0587\u1c80-\u1c88\u1e96-\u1e9b\u1f50-\u1ffc\ufb00-\ufb17]/g;

/** Text without its case: "STRASSE" is "straße", and Greek has one sigma. */
function folded(text: string): string {
  const lower = nfc(text).toLowerCase();
  return nfc(lower.replace(SECOND_FORMS, (letter) => letter.toUpperCase().toLowerCase()));
}

/** A lone plain space is left alone, so most text needs no copy. */
const SPACING = /\s{2,}|[^\S ]/g;
const NOT_PLAIN = /[^ -~]/;
const NOT_ASCII = /[\u0080-\uffff]/;

/** Text with one space for any run of white space. */
export function singleSpaced(text: string): string {
  return text.replace(SPACING, " ");
}

/** The typographic forms of the apostrophe, the quote and the hyphen. An em dash is no hyphen. */
const TYPOGRAPHIC = {
  "'": "\u2018\u2019\u201a\u201b\u02bc\u2032\uff07",
  '"': "\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033\uff02",
  "-": "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d",
};
const PLAIN_MARKS = new Map(Object.entries(TYPOGRAPHIC).flatMap(([plain, all]) => [...all].map((one) => [one, plain])));
const MARK = new RegExp(`[${Object.values(TYPOGRAPHIC).join("")}]`, "g");

/** Chinese and Japanese put no spaces between words, so a space there is only where a line was wrapped. */
const SPACE_IN_CJK = / (?=[\u3001-\u30ff\u3400-\u9fff])(?<=[\u3001-\u30ff\u3400-\u9fff] )/g;

/** Soft hyphens, zero-width spaces and joiners, and marks of direction. */
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;

/** Text as it is searched: with nothing invisible, plain quotes and hyphens, and one space for any run of white space. */
export function comparable(text: string, caseSensitive: boolean, keepsEverySpace = false): string {
  if (!NOT_PLAIN.test(text) && !text.includes("  ")) return caseSensitive ? text : text.toLowerCase();
  if (!NOT_ASCII.test(text)) return singleSpaced(caseSensitive ? text : text.toLowerCase());
  // A text that is all invisible stays so: emptied, it would be found in every other.
  const spaced = singleSpaced(text.replace(INVISIBLE, "") || text);
  const plain = (caseSensitive ? nfc(spaced) : folded(spaced)).replace(MARK, (mark) => PLAIN_MARKS.get(mark)!);
  const mayHaveCjk = /[\u3001-\u9fff]/.test(plain);
  return keepsEverySpace || !mayHaveCjk ? plain : plain.replace(SPACE_IN_CJK, "");
}

/** Prepares a text once, to look for several parts in it. */
export function searchIn(text: string, caseSensitive: boolean): (part: string) => boolean {
  const prepared = comparable(text, caseSensitive);
  return (part) => {
    // A lone line break, tab or invisible character is sought literally, as the prepared text has none.
    if (!/[^\s\p{Cf}]|^ $/u.test(part)) return text.includes(part);
    const asksForSpace = part !== part.trim();
    const searched = asksForSpace ? comparable(text, caseSensitive, true) : prepared;
    return searched.includes(comparable(part, caseSensitive, asksForSpace));
  };
}

export function containsText(text: string, part: string, caseSensitive = false): boolean {
  return searchIn(text, caseSensitive)(part);
}
