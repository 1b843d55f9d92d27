import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { isLongInteger, isRecord, typeName } from "../../base/values.ts";
import type { Path } from "../../input/parsed.ts";
import { pathText, type Problem } from "../../input/validate.ts";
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

export interface ArgumentTest {
  name: string;
  mayBeMissing: boolean;
  test: ValueTest;
}

export function isBare(matcher: unknown): boolean {
  const type = typeName(matcher);
  return type === "string" || type === "number" || type === "boolean";
}

const matcherKinds = Object.values(MATCHERS).map(({ schema }) => schema) as [z.ZodObject];

const matcher = z.preprocess((value, context) => {
  if (isRecord(value) && "type" in value) return value;
  if (isBare(value)) return { type: "exact", value };
  const message = `only a string, number or boolean may stand alone. Write this ${typeName(value)} as ` +
    `{"type": "exact", "value": ...}, or use another type: ${Object.keys(MATCHERS).slice(1).join(", ")}.`;
  context.addIssue({ code: "custom", message });
}, z.discriminatedUnion("type", matcherKinds));

// Zod drops a key named __proto__, which would leave that argument unchecked. It passes through under this name.
const PROTO_ALIAS = "__proto__\u200b";

function renamed<Value>(record: Value, from: string, to: string): Value {
  if (!isRecord(record) || !Object.hasOwn(record, from)) return record;
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from ? to : key, value])) as Value;
}

// It would also take a long integer for an object.
const args = z.preprocess(
  (value) => isLongInteger(value) ? Number(value.rawJSON) : renamed(value, "__proto__", PROTO_ALIAS),
  z.record(z.string(), matcher),
)
  .overwrite((value) => renamed(value, PROTO_ALIAS, "__proto__"));

const expectedCall = z.strictObject({
  tool: z.string().min(1),
  args: args.optional(),
  allowError: z.boolean().optional(),
});

export const expectedCalls = z.array(expectedCall) as unknown as z.ZodType<ExpectedCall[]>;

/**
 * True for the commonest valid lists, which fix values and no more. Validating those with `expectedCalls` would take
 * longer than checking their traces.
 */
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

/** Readies valid calls for `checkCalls`. Only a JSON Schema can still be refused: `refusal` gives that a place. */
export async function compileExpectations(
  expected: readonly ExpectedCall[],
  refusal: Refusal = unplaced,
): Promise<Expectation[]> {
  const pending: Promise<unknown>[] = [];
  const expectations = expected.map((written, index) => ({
    written,
    index,
    args: Object.keys(written.args ?? {}).map((name): ArgumentTest => {
      const matcher = written.args![name];
      if (!isRecord(matcher)) return { name, mayBeMissing: false, test: new Like(matcher, "equal") };
      const test = MATCHERS[matcher.type as string].compile(matcher);
      const argument = {
        name,
        mayBeMissing: matcher.optional === true || matcher.type === "absent",
        test: test as ValueTest,
      };
      if (test instanceof Promise) {
        pending.push(
          test.then((ready) => argument.test = ready, (error) => refuseAt([index, "args", name], error, refusal)),
        );
      }
      return argument;
    }),
  }));
  if (pending.length > 0) await Promise.all(pending);
  return expectations;
}

/** Gives problems their place. */
export type Refusal = (problems: Problem[]) => InputError;

export function refuseAt(path: Path, error: unknown, refusal: Refusal): never {
  throw error instanceof InputError ? refusal([{ path, message: error.message }]) : error;
}

export function unplaced(problems: Problem[]): InputError {
  return new InputError(problems.map(({ path, message }) => `${pathText(path)}: ${message}`));
}
