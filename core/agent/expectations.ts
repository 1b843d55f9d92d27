import * as z from "zod";
import { InputError } from "../input/error.ts";
import type { Path } from "../input/parsed.ts";
import { pathText, type Problem } from "../input/validate.ts";
import { isRecord, typeName } from "../input/values.ts";
import { MATCHERS, type ValueTest } from "./matchers.ts";

export interface Matcher {
  type: string;
  optional?: boolean;
  value?: unknown;
}

/** As it was written, but with bare values spelt out as `exact`. Plain data. */
export interface ExpectedCall {
  tool: string;
  args?: Record<string, Matcher>;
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
  matcher: Matcher;
  mayBeMissing: boolean;
  test: ValueTest;
}

const matcherKinds = Object.values(MATCHERS).map(({ schema }) => schema) as [z.ZodObject];

const matcher = z.preprocess((value, context) => {
  if (isRecord(value) && "type" in value) return value;
  const type = typeName(value);
  if (type === "string" || type === "number" || type === "boolean") return { type: "exact", value };
  const message = `only a string, number or boolean may stand alone. Write this ${type} as ` +
    `{"type": "exact", "value": ...}, or use another type: ${Object.keys(MATCHERS).slice(1).join(", ")}.`;
  context.addIssue({ code: "custom", message });
}, z.discriminatedUnion("type", matcherKinds));

// Zod drops a key named __proto__, which would leave that argument unchecked. It passes through under this name.
const PROTO_ALIAS = "__proto__\u200b";

function renamed<Value>(record: Value, from: string, to: string): Value {
  if (!isRecord(record) || !Object.hasOwn(record, from)) return record;
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from ? to : key, value])) as Value;
}

const args = z.preprocess((value) => renamed(value, "__proto__", PROTO_ALIAS), z.record(z.string(), matcher))
  .overwrite((value) => renamed(value, PROTO_ALIAS, "__proto__"));

const expectedCall = z.strictObject({
  tool: z.string().min(1),
  args: args.optional(),
  allowError: z.boolean().optional(),
});

export const expectedCalls = z.array(expectedCall) as unknown as z.ZodType<ExpectedCall[]>;

/** Readies validated calls for `checkCalls`. Only a JSON Schema can still be refused: `refusal` gives that a place. */
export async function compileExpectations(
  expected: readonly ExpectedCall[],
  refusal: (problems: Problem[]) => InputError = unplaced,
): Promise<Expectation[]> {
  const expectations: Expectation[] = [];
  const problems: Problem[] = [];
  const refuse = (path: Path) => (error: unknown): ValueTest => {
    if (!(error instanceof InputError)) throw error;
    problems.push({ path, message: error.message });
    return { accepts: () => false, explain: () => [] };
  };
  for (const written of expected) {
    const index = expectations.length, args: ArgumentTest[] = [];
    for (const [name, matcher] of Object.entries(written.args ?? {})) {
      const compiled = MATCHERS[matcher.type].compile(matcher as never);
      const test = compiled instanceof Promise ? await compiled.catch(refuse([index, "args", name])) : compiled;
      args.push({ name, matcher, mayBeMissing: matcher.optional === true || matcher.type === "absent", test });
    }
    expectations.push({ written, index, args });
  }
  if (problems.length > 0) throw refusal(problems);
  return expectations;
}

function unplaced(problems: Problem[]): InputError {
  return new InputError(problems.map(({ path, message }) => `${pathText(path)}: ${message}`));
}
