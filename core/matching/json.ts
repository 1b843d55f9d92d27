import { quote } from "../base/error.ts";
import type { Path } from "../input/parsed.ts";
import { pathText } from "../input/validate.ts";
import { isLongInteger, isRecord, typeName } from "../base/values.ts";
import { clip, count, unicodeEscape } from "../base/text.ts";
import { nfc } from "./text.ts";

/** Where inside a value it goes wrong, and how. */
export interface Mismatch {
  path: Path;
  reason: string;
}

/** `subset` allows keys that were not asked for, at any depth. Lists always match item by item, in order. */
export type Likeness = "equal" | "subset";

/** Every place where two JSON values differ. Lists of unequal length differ as a whole. */
export function* mismatches(
  wanted: unknown,
  given: unknown,
  likeness?: Likeness,
  path: Path = [],
): Generator<Mismatch> {
  if (isLike(wanted, given, likeness)) return;
  if (Array.isArray(wanted) && Array.isArray(given) && wanted.length === given.length) {
    for (const [index, item] of wanted.entries()) yield* mismatches(item, given[index], likeness, [...path, index]);
  } else if (isRecord(wanted) && isRecord(given)) {
    for (const key of Object.keys(wanted)) {
      const own = keyIn(given, key);
      if (own === undefined) yield { path: [...path, key], reason: `missing, expected ${preview(wanted[key])}` };
      else yield* mismatches(wanted[key], given[own], likeness, [...path, key]);
    }
    const extra = likeness === "subset" ? [] : Object.keys(given).filter((key) => keyIn(wanted, key) === undefined);
    for (const key of extra) yield { path: [...path, key], reason: `not expected, found ${preview(given[key])}` };
  } else yield { path, reason: difference(wanted, given) };
}

/** As `mismatches`, but builds no messages, as alignment calls it often. */
export function isLike(expected: unknown, actual: unknown, likeness: Likeness = "equal"): boolean {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return expected.length === actual.length && expected.every((item, index) => isLike(item, actual[index], likeness));
  }
  if (!isRecord(expected) || !isRecord(actual)) return sameScalar(expected, actual);
  for (const key of Object.keys(expected)) {
    const own = keyIn(actual, key);
    if (own === undefined || !isLike(expected[key], actual[own], likeness)) return false;
  }
  return likeness === "subset" || Object.keys(actual).every((key) => keyIn(expected, key) !== undefined);
}

export function mismatchText({ path, reason }: Mismatch): string {
  return [pathText(path), reason].filter(Boolean).join(": ");
}

/** A value as short JSON. */
export function preview(value: unknown): string {
  return typeof value === "string" ? quote(value) : clip(JSON.stringify(value) ?? "nothing", 80);
}

export function withType(value: unknown): string {
  return value === null ? "null" : `the ${typeName(value)} ${preview(value)}`;
}

/** Quotes text with its unusual spaces spelt out, as they make unequal texts look the same. */
export function visibleQuote(text: string, maxLength?: number): string {
  return quote(text, maxLength).replace(/[\u00a0\u00ad\u2000-\u200b\u202f\u2060\ufeff]/g, unicodeEscape);
}

function keyIn(record: object, key: string): string | undefined {
  if (Object.hasOwn(record, key)) return key;
  return [nfc(key), key.normalize("NFD")].find((form) => Object.hasOwn(record, form));
}

function sameScalar(expected: unknown, actual: unknown): boolean {
  if (expected === actual) return true;
  if (typeof expected === "string") return typeof actual === "string" && nfc(expected) === nfc(actual);
  if (typeof expected !== "object" && typeof actual !== "object") return false;
  return (isLongInteger(expected) || isLongInteger(actual)) && integerOf(expected) === integerOf(actual);
}

function integerOf(value: unknown): bigint | undefined {
  return isLongInteger(value) ? BigInt(value.rawJSON) : Number.isInteger(value) ? BigInt(value as number) : undefined;
}

function difference(expected: unknown, actual: unknown): string {
  if (typeof expected === "string" && typeof actual === "string") return textDifference(expected, actual);
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return `expected ${count(expected.length, "item")}, found ${actual.length}: ${preview(actual)}`;
  }
  const shown = typeName(expected) === typeName(actual) ? preview : withType;
  return `expected ${shown(expected)}, found ${shown(actual)}`;
}

/** Quotes two texts from just before their first difference, so that clipping does not hide it. */
export function textDifference(expected: string, actual: string): string {
  const [wanted, found] = [nfc(expected), nfc(actual)];
  let same = 0;
  while (same < wanted.length && wanted[same] === found[same]) same++;
  const shown = (text: string): string => visibleQuote(same < 60 ? text : `…${text.slice(same - 30).toWellFormed()}`);
  return `expected ${shown(wanted)}, found ${shown(found)}`;
}
