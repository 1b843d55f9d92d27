import { remembered } from "../../matching/remembered.ts";
import { nfc } from "../../matching/text.ts";
import { Digest, digestOf } from "../../stats/digest.ts";
import type { Check } from "./list.ts";

const NO_BYTES = new Uint8Array();

/** Many cases repeat one schema, and putting it in canonical form costs more than checking an output with it. */
const nested = remembered<string>();

/** Changes when a check does, and not with their order. Stored results hold these, so it must never change. */
export function digestOfChecks(checks: readonly Check[]): string {
  const digest = new Digest();
  for (const check of checks) {
    let label = "";
    for (const key of Object.keys(check).sort()) {
      const value = check[key];
      if (value === undefined || key === "not" && !value) continue;
      const json = JSON.stringify(value);
      label += `${key}=${typeof value === "object" ? nested(json, () => digestOf(value)) : nfc(json)},`;
    }
    digest.add(NO_BYTES, 0, 0, label);
  }
  return digest.toString();
}
