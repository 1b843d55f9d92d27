import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { idField, reporting } from "../../input/fields.ts";
import { compileRegex } from "../../matching/regex.ts";

export const ORDERS = {
  strict: "exactly the expected calls, in their order",
  ordered: "the expected calls in their order, with others between",
  lax: "the expected calls in any order",
} as const;

export type Order = keyof typeof ORDERS;

export const ORDER_NAMES = Object.keys(ORDERS) as [Order, ...Order[]];
const EXTRA_RULES = ["fail", "allow"] as const;

/** Globs are matched in NFKC, where a full-width comma or star is the plain one. */
function inPlainForm(isValid: (text: string) => boolean): (text: string) => boolean {
  return (text) => isValid(text.normalize("NFKC"));
}

// Each refused form would match no tool, and a forbid that matches nothing always passes.
const glob = z.string().trim().min(1).max(200)
  .refine(inPlainForm((text) => !text.startsWith("!")), "a glob cannot be negated. List the tools it should match.")
  .refine(
    inPlainForm((text) => !text.replace(/\{.*\}/, "").includes(",")),
    "one glob per item. Write a list, as in [a_*, b_*].",
  )
  .refine(
    inPlainForm((text) => !/^\^|\$$|[|\\]|(?:^|[_-])\.\*|\.\+/.test(text)),
    "this is a glob, not a regex. Write it as in delete_* or {a,b}_*.",
  )
  .refine(inPlainForm((text) => text.split(/\*+/).length <= 5), "a glob may have at most four stars.");

const globs = z.preprocess((value) => typeof value === "string" ? [value] : value, z.array(glob));

/** What a suite, a case, a sweep question and an MCP call may each set. */
export const optionFields = {
  order: z.enum(ORDER_NAMES).optional()
    .describe(`${ORDER_NAMES.map((name) => `${name}: ${ORDERS[name]}`).join("; ")}.`),
  extra: z.enum(EXTRA_RULES).optional()
    .describe("Whether a call that was not expected fails. Default: fail for strict, else allow."),
  ignore: globs.optional().describe("Tool name globs, dropped from both the trace and the expected calls."),
  forbid: globs.optional().describe("Tool name globs. One such call fails the run, whatever the gates."),
  maxCalls: z.int().min(0).optional().describe("The most calls allowed, not counting ignored ones."),
};

export type Options = z.output<z.ZodObject<typeof optionFields>> & { errorPattern?: string };

/** Options with their defaults filled in. */
export const settingsSchema = z.object({
  order: z.enum(ORDER_NAMES),
  extra: z.enum(EXTRA_RULES),
  ignore: z.array(z.string()),
  forbid: z.array(z.string()),
  maxCalls: z.number().optional(),
  errorPattern: z.string().optional(),
});

export type Settings = z.infer<typeof settingsSchema>;

/** `own` overrides `inherited`. The default for `extra` depends on the resulting order. */
export function settingsOf(own: Options, inherited: Options = {}): Settings {
  const order = own.order ?? inherited.order ?? "strict";
  const errorPattern = own.errorPattern ?? inherited.errorPattern;
  return {
    order,
    extra: own.extra ?? inherited.extra ?? (order === "strict" ? "fail" : "allow"),
    ignore: own.ignore ?? inherited.ignore ?? [],
    forbid: own.forbid ?? inherited.forbid ?? [],
    maxCalls: own.maxCalls ?? inherited.maxCalls,
    ...errorPattern !== undefined && { errorPattern },
  };
}

export const traceIdField = idField.optional().describe("Which trace to read from a span file that holds several.");

export const errorPatternField = z.string().min(1).superRefine(reporting((pattern: string) => {
  if (!compileRegex(pattern).matchesEverything()) return;
  throw new InputError("this matches every result. Write the text of an error, as in ^Error.");
})).optional().describe("A regex. A tool result or an output that matches it is a failure.");
