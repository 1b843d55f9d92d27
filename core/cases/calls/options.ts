import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { idField, reporting } from "../../input/fields.ts";
import { compileRegex } from "../../matching/regex.ts";

export const ORDER_NAMES = ["strict", "ordered", "lax"] as const;

const order = z.enum(ORDER_NAMES);
const extra = z.enum(["fail", "allow"]);

/** A negation, a list or a regex would match no tool, and a forbid that matches nothing always passes. */
function isGlob(written: string): boolean {
  // Globs are matched in NFKC, where a full-width comma or star is the plain one.
  const text = written.normalize("NFKC");
  return !/^[!^]|\$$|[|\\]|(?:^|[_-])\.\*|\.\+/.test(text) && !text.replace(/\{.*\}/, "").includes(",") &&
    text.split(/\*+/).length <= 5;
}

const glob = z.string().trim().min(1).max(200).refine(
  isGlob,
  "write one glob per item, as in [a_*, b_*]: not a regex, not negated, and with at most four stars.",
);

const globs = z.preprocess((value) => typeof value === "string" ? [value] : value, z.array(glob));

/** What a suite, a case, a sweep question and an MCP call may each set. */
export const optionFields = {
  order: order.optional().describe(
    "strict: exactly the expected calls, in their order; ordered: the expected calls in their order, with others " +
      "between; lax: the expected calls in any order.",
  ),
  extra: extra.optional().describe("Whether a call that was not expected fails. Default: fail for strict, else allow."),
  ignore: globs.optional().describe("Tool name globs, dropped from both the trace and the expected calls."),
  forbid: globs.optional().describe("Tool name globs. One such call fails the run, whatever the gates."),
  maxCalls: z.int().min(0).optional().describe("The most calls allowed, not counting ignored ones."),
};

export type Options = z.output<z.ZodObject<typeof optionFields>> & { errorPattern?: string };

/** Options with their defaults filled in. */
export const settingsSchema = z.object({
  order,
  extra,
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
  const settings: Settings = {
    order,
    extra: own.extra ?? inherited.extra ?? (order === "strict" ? "fail" : "allow"),
    ignore: own.ignore ?? inherited.ignore ?? [],
    forbid: own.forbid ?? inherited.forbid ?? [],
    maxCalls: own.maxCalls ?? inherited.maxCalls,
  };
  if (errorPattern !== undefined) settings.errorPattern = errorPattern;
  return settings;
}

export const traceIdField = idField.optional().describe("Which trace to read from a span file that holds several.");

export const errorPatternField = z.string().min(1).superRefine(reporting((pattern: string) => {
  if (!compileRegex(pattern).matchesEverything()) return;
  throw new InputError("this matches every result. Write the text of an error, as in ^Error.");
})).optional().describe("A regex. A tool result or an output that matches it is a failure.");
