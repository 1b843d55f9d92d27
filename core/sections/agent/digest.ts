import { Digest, digestOf } from "../../stats/digest.ts";
import { isBare } from "./expectations.ts";
import { Like } from "./matchers.ts";
import type { Settings } from "./options.ts";
import type { Trial } from "./trial.ts";

const NO_BYTES = new Uint8Array();
const settingsDigests = new WeakMap<Settings, string>();

/**
 * Changes when what a trace must do changes, and not with the order of keys or globs, or with spelling out `exact`.
 * Stored results hold these, so the labels must never change.
 */
export function digestOfTrial({ expectations, settings }: Trial): string {
  const digest = new Digest();
  const add = (label: string): Digest => digest.add(NO_BYTES, 0, 0, label);
  add(settingsDigests.getOrInsertComputed(settings, digestOfSettings));
  for (const { index, written, args } of expectations) {
    add(`${index}${written.allowError ? "!" : " "}${written.tool}`);
    for (const { name, mayBeMissing, test } of args) {
      const isExact = test instanceof Like && test.likeness === "equal" && !mayBeMissing;
      add(`${index}.${name}\0${isExact ? valueLabel(test.expected) : `~${digestOf(written.args![name])}`}`);
    }
  }
  return digest.toString();
}

function valueLabel(value: unknown): string {
  if (typeof value === "string") return `"${value}`;
  return isBare(value) ? JSON.stringify(value) : `=${digestOf(value)}`;
}

function digestOfSettings(settings: Settings): string {
  return digestOf({ ...settings, ignore: settings.ignore.toSorted(), forbid: settings.forbid.toSorted() });
}
