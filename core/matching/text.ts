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

/** Text as it is searched. Models and web pages put no-break spaces where people type plain ones. */
export function comparable(text: string, caseSensitive: boolean): string {
  if (!/[\u0080-\uffff]/.test(text)) return caseSensitive ? text : text.toLowerCase();
  return (caseSensitive ? nfc(text) : folded(text)).replace(/[\u00a0\u2007\u202f]/g, " ");
}

export function containsText(text: string, part: string, caseSensitive = false): boolean {
  return comparable(text, caseSensitive).includes(comparable(part, caseSensitive));
}
