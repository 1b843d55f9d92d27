import { nfc } from "../../../matching/text.ts";
import { Digest, digestOf } from "../../../stats/digest.ts";
import type { Check } from "./list.ts";

// Stored results hold these digests, so what goes into one must never change.

const NO_BYTES = new Uint8Array();

/** What a check means, however it was spelt. */
export function meaningOf(check: Check): string {
  let meaning = "";
  for (const key of Object.keys(check).sort()) {
    const value = check[key];
    if (value === undefined || key === "not" && !value) continue;
    meaning += `${key}=${typeof value === "object" ? digestOf(value) : nfc(JSON.stringify(value))},`;
  }
  return meaning;
}

/** Changes when a check does, and not with their order. */
export function digestOfChecks(checks: readonly { meaning: string }[]): string {
  const digest = new Digest();
  for (const { meaning } of checks) digest.add(NO_BYTES, 0, 0, meaning);
  return digest.toString();
}
