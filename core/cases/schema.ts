import * as z from "zod";
import { idField, nameField, tagFields } from "../input/fields.ts";
import { expectedCalls } from "./calls/expectations.ts";
import { errorPatternField, optionFields, type Options, traceIdField } from "./calls/options.ts";
import { checkList } from "./checks/list.ts";
const someText = z.string().regex(/\S/, "must not be empty.");
const input = z.unknown().optional().describe("What the target is asked. Any JSON value.");

/** What a case, or one turn of it, demands of the answer and of the calls. */
const demandFields = { checks: checkList.optional(), expected_calls: expectedCalls.optional(), ...optionFields };

const verifyCall = z.strictObject({
  tool: nameField,
  args: z.record(z.string(), z.unknown()).default({}),
  checks: checkList.optional(),
  error: z.boolean().optional().describe("The call must fail, as when it reads a file that should be gone."),
});

const turn = z.strictObject({ input, question: someText.optional(), ...demandFields })
  .refine(({ input, question }) => (input ?? question) !== undefined, {
    path: ["question"],
    message: "missing. Add it.",
  });

/** One case, as any file of cases has it once its names and cells are read. */
export const caseSchema = z.strictObject({
  id: idField.optional().describe("Default: the input."),
  input,
  question: someText.optional(),
  turns: z.array(turn).min(1).optional().describe("A conversation, in place of input."),
  ...demandFields,
  errorPattern: errorPatternField,
  relevant_ids: z.union([z.array(idField), z.record(z.string(), z.number())]).optional(),
  snippets: z.array(idField.pipe(someText)).optional(),
  verify: z.array(verifyCall).min(1).optional(),
  expectation: idField.optional().describe("Describes a good answer to the judge of dimensions."),
  ...tagFields,
  metadata: z.unknown().optional().describe("Passed on to scorers."),
  trace: z.unknown().optional().describe("The run to check, or its file."),
  traceId: traceIdField,
});

export type WrittenCase = z.output<typeof caseSchema>;
export type WrittenDemands = z.output<z.ZodObject<typeof demandFields>> & Options;

/** All that decides how an answer to a case scores. Results store it, so that a later run can be held to it. */
export type Definition = WrittenDemands & Pick<WrittenCase, "turns" | "relevant_ids" | "snippets" | "verify">;

export const storedDefinition = z.looseObject({}).optional() as z.ZodOptional<z.ZodType<Definition>>;
