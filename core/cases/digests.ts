// Stored results use these digests to detect edited cases, so their inputs must never change.
import { isRecord } from "../base/values.ts";
import { remembered } from "../matching/remembered.ts";
import { nfc } from "../matching/text.ts";
import { Digest, digestOf } from "../stats/digest.ts";
import { type ExpectedCall, isBare, spelledOut } from "./calls/expectations.ts";
import type { Settings } from "./calls/options.ts";
import type { Case } from "./case.ts";
import type { Check } from "./checks/list.ts";

const NO_BYTES = new Uint8Array();

/** Of a row in a runs file. */
export function checksDigest(asked: Case): string {
  return asked.digest ??= digestOfDemands(asked);
}

function digestOfDemands({ definition, calls, turns }: Case): string {
  const { checks = [], expected_calls, verify, snippets, relevant_ids, errorPattern } = definition;
  return digestOf({
    checks,
    expected: expected_calls?.map(allSpelledOut),
    settings: calls?.settings,
    turns: definition.turns?.map((turn, position) => [turn, turns![position].calls?.settings ?? null]),
    verify,
    snippets,
    relevant_ids,
    errorPattern,
  });
}

function allSpelledOut(call: ExpectedCall): ExpectedCall {
  if (!call.args || Object.values(call.args).every(isRecord)) return call;
  const args = Object.entries(call.args).map(([name, matcher]) => [name, spelledOut(matcher)]);
  return { ...call, args: Object.fromEntries(args) };
}

/** Of a case in the prompts section or the agent section. The order of checks, keys and globs makes no difference. */
export function sectionDigest(asked: Case): string {
  if (asked.turns) return checksDigest(asked);
  const digest = new Digest();
  const add = (label: string): Digest => digest.add(NO_BYTES, 0, 0, label);
  for (const check of asked.checks) digest.addAll(check.digest ??= meaningOf(check.written));
  if (!asked.calls) return digest.toString();
  add(settingsDigest(asked.calls.settings));
  for (const [index, { tool, args, allowError }] of asked.calls.expected.entries()) {
    add(`${index}${allowError ? "!" : " "}${tool}`);
    for (const name in args) {
      const matcher = spelledOut(args[name]);
      const isExact = matcher.type === "exact" && matcher.optional !== true;
      add(`${index}.${name}\0${isExact ? valueLabel(matcher.value) : `~${digestOf(matcher)}`}`);
    }
  }
  return digest.toString();
}

/** What a check means, however it was spelt. */
function meaningOf(check: Check): Digest {
  let meaning = "";
  for (const key of Object.keys(check).sort()) {
    const value = check[key];
    if (value === undefined || key === "not" && !value) continue;
    meaning += `${key}=${typeof value === "object" ? digestOf(value) : nfc(JSON.stringify(value))},`;
  }
  return new Digest().add(NO_BYTES, 0, 0, meaning);
}

function valueLabel(value: unknown): string {
  if (typeof value === "string") return `"${value}`;
  return isBare(value) ? JSON.stringify(value) : `=${digestOf(value)}`;
}

const settingsDigests = remembered<string>();

function settingsDigest(settings: Settings): string {
  return settingsDigests(
    JSON.stringify(settings),
    () => digestOf({ ...settings, ignore: settings.ignore.toSorted(), forbid: settings.forbid.toSorted() }),
  );
}
