/** Below this code point, text is always in normal form. */
const MAY_COMBINE = /[\u0300-\uffff]/;

/** Text in the form it is compared in, where an accent is the same however it was typed. */
export function nfc(text: string): string {
  if (!MAY_COMBINE.test(text)) return text;
  if (text.length < 500) return text.normalize("NFC");
  // Sorting a pile of accents takes quadratic time. No writing has this many on one letter, so they go in pieces.
  return text.split(/(\p{M}{500})/u).map((piece) => piece.normalize("NFC")).join("");
}

/** Text without its case: "STRASSE" is "straße", and Greek has one sigma. */
function folded(text: string): string {
  return nfc(nfc(text).toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ"));
}

/** A lone plain space is left alone, so most text needs no copy. */
const SPACING = /\s{2,}|[^\S ]/g;

/** Typographic quotes, apostrophes and hyphens as the plain ones. An em dash is no hyphen. */
function plainMarks(text: string): string {
  return text
    .replace(/[\u2018-\u201b\u02bc\u2032\uff07]/g, "'")
    .replace(/[\u201c-\u201f\u00ab\u00bb\u2033\uff02]/g, '"')
    .replace(/[\u2010-\u2013\u2212\ufe63\uff0d]/g, "-");
}

/** Text as it is searched: with plain quotes and hyphens, and one space for any run of white space. */
export function comparable(text: string, caseSensitive: boolean): string {
  const spaced = text.replace(SPACING, " ");
  if (!/[\u0080-\uffff]/.test(spaced)) return caseSensitive ? spaced : spaced.toLowerCase();
  return plainMarks(caseSensitive ? nfc(spaced) : folded(spaced));
}

/** Prepares a text once, to look for several parts in it. */
export function searchIn(text: string, caseSensitive: boolean): (part: string) => boolean {
  const prepared = comparable(text, caseSensitive);
  // A part that is only a line break or a tab asks for just that, and any space would otherwise do.
  return (part) => /\S|^ $/.test(part) ? prepared.includes(comparable(part, caseSensitive)) : text.includes(part);
}

export function containsText(text: string, part: string, caseSensitive = false): boolean {
  return searchIn(text, caseSensitive)(part);
}
