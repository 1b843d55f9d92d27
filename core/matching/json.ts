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

/** The first place where two JSON values differ. The wording waits until it is read, as matching asks often. */
export function firstMismatch(expected: unknown, actual: unknown, likeness: Likeness = "equal"): Mismatch | undefined {
  const found = compare(expected, actual, likeness);
  return found && { path: found.path.reverse(), reason: found.reason() };
}

/** Every place where two JSON values differ, up to `limit`. Lists of unequal length differ as a whole. */
export function allMismatches(expected: unknown, actual: unknown, likeness: Likeness, limit: number): Mismatch[] {
  const found: Mismatch[] = [];
  const visit = (wanted: unknown, given: unknown, path: Path): void => {
    if (found.length >= limit) return;
    if (Array.isArray(wanted) && Array.isArray(given) && wanted.length === given.length) {
      wanted.forEach((item, index) => visit(item, given[index], [...path, index]));
    } else if (isRecord(wanted) && isRecord(given)) {
      for (const key of Object.keys(wanted)) {
        const own = keyIn(given, key);
        if (own === undefined) found.push({ path: [...path, key], reason: missing(wanted[key]) });
        else visit(wanted[key], given[own], [...path, key]);
      }
      for (const key of likeness === "subset" ? [] : Object.keys(given)) {
        if (keyIn(wanted, key) === undefined) found.push({ path: [...path, key], reason: notExpected(given[key]) });
      }
    } else {
      const mismatch = compare(wanted, given, likeness);
      if (mismatch) found.push({ path, reason: mismatch.reason() });
    }
  };
  visit(expected, actual, []);
  return found.slice(0, limit);
}

function missing(expected: unknown): string {
  return `missing, expected ${preview(expected)}`;
}

function notExpected(actual: unknown): string {
  return `not expected, found ${preview(actual)}`;
}

/** Whether `firstMismatch` would find nothing. Quicker when it would. */
export function isLike(expected: unknown, actual: unknown, likeness: Likeness = "equal"): boolean {
  return compare(expected, actual, likeness) === undefined;
}

export function mismatchText({ path, reason }: Mismatch, parent: Path = []): string {
  return [pathText([...parent, ...path]), reason].filter(Boolean).join(": ");
}

/** A value as short JSON. */
export function preview(value: unknown): string {
  return typeof value === "string" ? quote(value) : clip(JSON.stringify(value) ?? "nothing", 80);
}

/** Quotes text with its unusual spaces spelt out, as they make unequal texts look the same. */
export function visibleQuote(text: string, maxLength?: number): string {
  return quote(text, maxLength).replace(/[\u00a0\u00ad\u2000-\u200b\u202f\u2060\ufeff]/g, unicodeEscape);
}

interface Found {
  /** Innermost key first. */
  path: PropertyKey[];
  reason(): string;
}

function compare(expected: unknown, actual: unknown, likeness: Likeness): Found | undefined {
  if (expected === actual) return undefined;
  if (Array.isArray(expected) && Array.isArray(actual)) return compareLists(expected, actual, likeness);
  if (isRecord(expected) && isRecord(actual)) return compareRecords(expected, actual, likeness);
  return sameScalar(expected, actual) ? undefined : { path: [], reason: () => difference(expected, actual) };
}

function compareLists(expected: unknown[], actual: unknown[], likeness: Likeness): Found | undefined {
  if (expected.length !== actual.length) {
    const reason = (): string =>
      `expected ${count(expected.length, "item")}, found ${actual.length}: ${preview(actual)}`;
    return { path: [], reason };
  }
  for (let index = 0; index < expected.length; index++) {
    const found = compare(expected[index], actual[index], likeness);
    if (found) return inside(index, found);
  }
}

type Fields = Record<string, unknown>;

function compareRecords(expected: Fields, actual: Fields, likeness: Likeness): Found | undefined {
  for (const key of Object.keys(expected)) {
    const own = keyIn(actual, key);
    if (own === undefined) return { path: [key], reason: () => missing(expected[key]) };
    const found = compare(expected[key], actual[own], likeness);
    if (found) return inside(key, found);
  }
  if (likeness === "subset") return undefined;
  const extra = Object.keys(actual).find((key) => keyIn(expected, key) === undefined);
  if (extra !== undefined) return { path: [extra], reason: () => notExpected(actual[extra]) };
}

function keyIn(record: Fields, key: string): string | undefined {
  if (Object.hasOwn(record, key)) return key;
  return [nfc(key), key.normalize("NFD")].find((form) => Object.hasOwn(record, form));
}

function inside(key: PropertyKey, found: Found): Found {
  found.path.push(key);
  return found;
}

function sameScalar(expected: unknown, actual: unknown): boolean {
  if (typeof expected === "string") return typeof actual === "string" && nfc(expected) === nfc(actual);
  if (typeof expected !== "object" && typeof actual !== "object") return false;
  return (isLongInteger(expected) || isLongInteger(actual)) && integerOf(expected) === integerOf(actual);
}

function integerOf(value: unknown): bigint | undefined {
  return isLongInteger(value) ? BigInt(value.rawJSON) : Number.isInteger(value) ? BigInt(value as number) : undefined;
}

function difference(expected: unknown, actual: unknown): string {
  if (typeof expected === "string" && typeof actual === "string") return textDifference(expected, actual);
  const typed = (value: unknown): string => value === null ? "null" : `the ${typeName(value)} ${preview(value)}`;
  const shown = typeName(expected) === typeName(actual) ? preview : typed;
  return `expected ${shown(expected)}, found ${shown(actual)}`;
}

/** Shows two long texts from just before they part, so that the cut does not hide the difference. */
export function textDifference(expected: string, actual: string): string {
  const [wanted, found] = [nfc(expected), nfc(actual)];
  let same = 0;
  while (same < wanted.length && wanted[same] === found[same]) same++;
  const shown = (text: string): string => visibleQuote(same < 60 ? text : `…${text.slice(same - 30).toWellFormed()}`);
  return `expected ${shown(wanted)}, found ${shown(found)}`;
}
