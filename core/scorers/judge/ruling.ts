import type { Criterion, Finding } from "../../cases/checks/check.ts";
import { excerpt } from "../../cases/checks/excerpt.ts";
import { LlmError } from "../../llm/failure.ts";
import type { Complete } from "../../llm/types.ts";
import { visibleQuote } from "../../matching/json.ts";
import { containsText } from "../../matching/text.ts";
import { askJudge, choiceIn, fence, objectSchema, type Reading, reasonIn } from "./asking.ts";

/** The judge's finding on one output, or why there is none. */
export type Ruling = Reading<Finding>;

/** What the judge sees. */
export interface Material {
  input?: string;
  context?: readonly string[];
  /** Without its reasoning block. */
  output: string;
}

interface Question {
  task: string[];
  /** The reply's fields before the verdict, and what each holds. */
  fields: Record<string, string>;
  findingIn(json: Record<string, unknown>, holds: boolean): Reading<Finding>;
}

const VERDICTS = ["yes", "no"] as const;
const QUOTE_LENGTH = 240;
const NO_CLAIM = /^[(<]?(?:no|none|null|n\/a|empty|-)?[)>]?\.?$/i;

/** Has the judge decide one check on one output. Throws `LlmError` when the endpoint is at fault. */
export async function ruleOn(
  criterion: Criterion,
  { input, context = [], output }: Material,
  complete: Complete,
  temperature: number | undefined,
): Promise<Ruling> {
  const { task, fields, findingIn } = criterion.kind === "grounded"
    ? isGrounded(output)
    : (criterion.kind === "rubric" ? meetsRubric : agreesWith)(criterion.text);
  const evidence = criterion.kind === "correct"
    ? [fence("reference", criterion.text)]
    : context.map((passage) => fence("context", passage));
  const names = Object.keys(fields);
  const brief = {
    task,
    material: [
      fence("input", input ?? "(not recorded)"),
      ...evidence,
      fence("output", output),
    ],
    form: `{${names.map((name) => `"${name}": "<${fields[name]}>", `).join("")}"verdict": "yes" or "no"}`,
    schema: objectSchema({
      ...Object.fromEntries(names.map((name) => [name, { type: "string" }])),
      verdict: { type: "string", enum: VERDICTS },
    }),
    temperature,
  };
  const read = (json: Record<string, unknown>): Reading<Finding> => {
    const holds = yesOrNo(json.verdict);
    return holds === undefined ? { problem: 'verdict must be "yes" or "no"' } : findingIn(json, holds);
  };
  try {
    const { value, problem } = await askJudge(complete, brief, read);
    return value ? { value } : { problem: `the judge's reply was unreadable: ${problem}` };
  } catch (error) {
    // A text too long for the model says nothing about the endpoint.
    if (!(error instanceof LlmError && error.kind === "model")) throw error;
    return { problem: `the judge gave no vote: ${error.message}` };
  }
}

function yesOrNo(verdict: unknown): boolean | undefined {
  if (typeof verdict === "boolean") return verdict;
  const choice = choiceIn(verdict, VERDICTS);
  return choice && choice === "yes";
}

function meetsRubric(rubric: string): Question {
  return {
    task: [
      "You check an AI system's output against one rubric. You are shown the system's input, the context that it " +
      "was given, if any, and its output. Assess only the output, and only by the rubric.",
      `The rubric: ${rubric}`,
      'The verdict is "yes" if the rubric is true of the output, and "no" if it is not.',
    ],
    fields: { reason: "one or two sentences" },
    findingIn: (json, holds) => finding(holds, `${visibleQuote(rubric, 120)} is ${holds ? "met" : "not met"}`, json),
  };
}

function agreesWith(reference: string): Question {
  return {
    task: [
      "You check an AI system's output against a reference answer to the same input. The reference is right, " +
      "whatever you know yourself. Other wording, and further detail that does not contradict it, are allowed.",
      'The verdict is "yes" if the output gives the answer that the reference gives, and "no" if it contradicts the ' +
      "reference, leaves out a part that the input asks for, or does not commit to one answer.",
    ],
    fields: { reason: "one or two sentences" },
    findingIn: (json, holds) =>
      finding(holds, `the output ${holds ? "agrees" : "disagrees"} with ${visibleQuote(reference, 120)}`, json),
  };
}

function isGrounded(output: string): Question {
  return {
    task: [
      "You check whether an AI system's output is supported by the context that it was given. A claim is supported " +
      "when the context states it or it follows directly from the context. What you know yourself does not count, " +
      "even when it is true. The input shows only what was asked. Greetings, questions and saying that something " +
      "is not known need no support.",
      'The verdict is "yes" if every claim in the output is supported, and "no" if any claim is not.',
    ],
    fields: {
      reason: "one or two sentences",
      unsupported_claim: "the first unsupported claim, copied exactly from the output, or empty if there is none",
    },
    findingIn(json, holds) {
      const claim = claimIn(json);
      const isQuoted = claim !== undefined && containsText(output, claim);
      if (holds && isQuoted) return { problem: 'verdict is "yes", so unsupported_claim must be empty' };
      if (holds) return finding(true, "the context supports every claim", json);
      if (claim === undefined) {
        return finding(false, `the context does not support a claim in ${excerpt(output)}`, json);
      }
      const source = isQuoted ? "" : " (in the judge's words)";
      return finding(false, `the context does not support ${visibleQuote(claim, QUOTE_LENGTH)}${source}`, json);
    },
  };
}

function claimIn({ unsupported_claim: written }: Record<string, unknown>): string | undefined {
  const claim = [written].flat().find((one) => typeof one === "string")?.trim().replace(/^["“](.*)["”]$/s, "$1");
  return claim && !NO_CLAIM.test(claim) ? claim : undefined;
}

function finding(holds: boolean, fact: string, json: Record<string, unknown>): Reading<Finding> {
  const reason = reasonIn(json, 500);
  return { value: { holds, describe: () => reason ? `${fact}: ${reason}` : fact } };
}
