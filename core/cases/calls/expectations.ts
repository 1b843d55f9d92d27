import * as z from "zod";
import { asFloat, isLongInteger, isRecord, typeName } from "../../base/values.ts";
import { Invalid, invalid, problemsAt, valid } from "../../input/validate.ts";
import { Like, MATCHERS, type ValueTest } from "./matchers.ts";

/** As it was written: plain data. Each of `args` is a matcher or a bare value. */
export interface ExpectedCall {
  tool: string;
  args?: Record<string, unknown>;
  allowError?: boolean;
}

export interface Expectation {
  written: ExpectedCall;
  /** The position in the expected list. */
  index: number;
  args: ArgumentTest[];
}

interface ArgumentTest {
  name: string;
  mayBeMissing: boolean;
  test: ValueTest;
}

export function isBare(matcher: unknown): boolean {
  return typeof matcher === "string" || typeof matcher === "boolean" || typeName(matcher) === "number";
}

const matcherKinds = [...MATCHERS.values()].map(({ schema }) => schema) as [z.ZodObject];

const matcher = z.preprocess((value, context) => {
  if (isRecord(value) && "type" in value) return value;
  if (isBare(value)) return { type: "exact", value };
  const message = `only a string, number or boolean may stand alone. Write this ${typeName(value)} as ` +
    `{"type": "exact", "value": ...}, or use another type: ${[...MATCHERS.keys()].slice(1).join(", ")}.`;
  context.addIssue({ code: "custom", message });
}, z.discriminatedUnion("type", matcherKinds));

// Zod drops a key named __proto__, which would leave that argument unchecked. It passes through under this name.
const PROTO_ALIAS = "__proto__\u200b";

function renamed<Value>(record: Value, from: string, to: string): Value {
  if (!isRecord(record) || !Object.hasOwn(record, from)) return record;
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from ? to : key, value])) as Value;
}

// Zod would take a long integer for an object, too.
const args = z.preprocess(
  (value) => isLongInteger(value) ? asFloat(value) : renamed(value, "__proto__", PROTO_ALIAS),
  z.record(z.string(), matcher),
)
  .overwrite((value) => renamed(value, PROTO_ALIAS, "__proto__"));

const expectedCall = z.strictObject({
  tool: z.string().min(1),
  args: args.optional(),
  allowError: z.boolean().optional(),
});

export const expectedCalls = z.array(expectedCall) as unknown as z.ZodType<ExpectedCall[]>;

/** A fast path for lists of exact values: validating with Zod would take longer than checking their traces. */
export function isPlainlyValid(list: readonly unknown[]): list is ExpectedCall[] {
  const hasKeys = (record: object, count: number): boolean => Object.keys(record).length === count;
  const isExact = (matcher: unknown): boolean =>
    isBare(matcher) ||
    isRecord(matcher) && matcher.type === "exact" && matcher.value !== undefined && hasKeys(matcher, 2);
  return list.every((call) =>
    isRecord(call) && typeof call.tool === "string" && call.tool !== "" &&
    (isRecord(call.args) ? hasKeys(call, 2) && Object.values(call.args).every(isExact) : hasKeys(call, 1))
  );
}

/** Validates expected calls, and returns them as written. */
export function validCalls(written: unknown): ExpectedCall[] {
  const isCall = (item: unknown): boolean => isRecord(item) && "tool" in item;
  // PowerShell writes a list of one as its only item.
  const list = isCall(written) ? [written] : written;
  if (!Array.isArray(list) || list.length > 0 && !list.some(isCall)) {
    throw invalid(
      'not a list of expected calls, as in [{"tool": ..., "args": {...}}]. ' +
        '"evalsmith calls TRACE --as-expected" writes one.',
    );
  }
  if (!isPlainlyValid(list)) valid(expectedCalls, list);
  return list;
}

/** A matcher in its long form, which a bare value is short for. */
export function spelledOut(matcher: unknown): Record<string, unknown> {
  return isRecord(matcher) ? matcher : { type: "exact", value: matcher };
}

const compiled = new WeakMap<object, ValueTest>();

/** Compiles the matchers of valid calls, for `expectationsOf`. Gives nothing if all are exact. Rejects with `Invalid`. */
export function compileMatchers(expected: readonly ExpectedCall[]): Promise<unknown> | undefined {
  const compiling: Promise<void>[] = [];
  expected.forEach(({ args }, index) => {
    for (const name in args) {
      const matcher = args[name];
      if (isRecord(matcher) && matcher.type !== "exact") compiling.push(compile(matcher, index, name));
    }
  });
  return compiling.length > 0 ? Promise.all(compiling) : undefined;
}

async function compile(matcher: Record<string, unknown>, index: number, name: string): Promise<void> {
  try {
    compiled.set(matcher, await MATCHERS.get(matcher.type as string)!.compile(matcher));
  } catch (error) {
    throw new Invalid(problemsAt(["expected_calls", index, "args", name], error));
  }
}

/** Made anew for each trace, as a test kept for every exact value would take more memory than the cases do. */
export function expectationsOf(expected: readonly ExpectedCall[]): Expectation[] {
  return expected.map((written, index) => {
    const args: ArgumentTest[] = [];
    for (const name in written.args) {
      const { type, value, optional } = spelledOut(written.args[name]);
      const test = type === "exact" ? new Like(value) : compiled.get(written.args[name] as object)!;
      args.push({ name, mayBeMissing: optional === true || type === "absent", test });
    }
    return { written, index, args };
  });
}

type Made = { args?: Record<string, unknown>; error?: boolean };

/** Whether a call of the right tool satisfies the expectation. */
export function fits(expectation: Expectation, call: Made): boolean {
  return faultCount(expectation, call, 1) === 0;
}

/** How many conditions a call of the right tool breaks, counted as far as `enough`. */
export function faultCount({ written, args: tests }: Expectation, { args, error }: Made, enough: number): number {
  let faults = error && !written.allowError ? 1 : 0;
  for (let at = 0; at < tests.length && faults < enough; at++) {
    const { name, mayBeMissing, test } = tests[at];
    if (!args || !(Object.hasOwn(args, name) ? test.accepts(args[name]) : mayBeMissing)) faults++;
  }
  return faults;
}
