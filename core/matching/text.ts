/** Below this code point, text is always in normal form. */
const MAY_COMBINE = /[\u0300-\uffff]/;

/** Text in the form it is compared in, where an accent is the same however it was typed. */
export function nfc(text: string): string {
  return MAY_COMBINE.test(text) ? text.normalize("NFC") : text;
}

/** Text as it is compared when case does not matter: "STRASSE" is "straße", and Greek has one sigma. */
export function folded(text: string): string {
  return /[\u0080-\uffff]/.test(text)
    ? nfc(nfc(text).toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ"))
    : text.toLowerCase();
}

export function comparable(text: string, caseSensitive: boolean): string {
  return caseSensitive ? nfc(text) : folded(text);
}

export function containsText(text: string, part: string, caseSensitive = false): boolean {
  return comparable(text, caseSensitive).includes(comparable(part, caseSensitive));
}
