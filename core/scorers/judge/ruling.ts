import type { Criterion, Finding } from "../../cases/checks/check.ts";
import { excerpt } from "../../cases/checks/excerpt.ts";
import type { Complete } from "../../llm/types.ts";
import { visibleQuote } from "../../matching/json.ts";
import { containsText } from "../../matching/text.ts";
import { askJudge, choiceIn, fence, type Reading, reasonIn } from "./asking.ts";
import type { Material } from "./material.ts";

/** The judge's finding on one output, or why there is none. */
export type Ruling = Reading<Finding>;

const VERDICTS = ["yes", "no"] as const;
const TEXT = { type: "string" };
const VERDICT = { type: "string", enum: VERDICTS };
const NO_CLAIM = /^[(<]?(?:no|none|null|n\/a|empty|-)?[)>]?\.?$/i;

const TASKS: Record<Criterion["kind"], (text: string) => string[]> = {
  rubric: (rubric) => [
    "You check an AI system's output against one rubric. You are shown the system's input, the context that it " +
    "was given, if any, and its output. Assess only the output, and only by the rubric.",
    `The rubric: ${rubric}`,
    'The verdict is "yes" if the rubric is true of the output, and "no" if it is not.',
  ],
  correct: () => [
    "You check an AI system's output against a reference answer to the same input. The reference is right, " +
    "whatever you know yourself. Other wording, and further detail that does not contradict it, are allowed.",
    'The verdict is "yes" if the output gives the answer that the reference gives, and "no" if it contradicts the ' +
    "reference, leaves out a part that the input asks for, or does not commit to one answer.",
  ],
  grounded: () => [
    "You check whether an AI system's output is supported by the context that it was given. A claim is supported " +
    "when the context states it or it follows directly from the context. What you know yourself does not count, " +
    "even when it is true. The input shows only what was asked. Greetings, questions and saying that something " +
    "is not known need no support.",
    'The verdict is "yes" if every claim in the output is supported, and "no" if any claim is not.',
  ],
};

const CLAIM_FORM =
  '"unsupported_claim": "<the first unsupported claim, copied exactly from the output, or empty if there is none>", ';

/** Without these, a small judge passes nearly everything. An empty claim is a "yes". */
const GROUNDED_EXAMPLES = [
  {
    input: "Tell me about the bridge.",
    context: "The bridge opened in 1932 and carries eight lanes.",
    output: "It opened in 1932, and it was painted red last year.",
    reason: "The context does not mention paint.",
    claim: "it was painted red last year",
  },
  {
    input: "What do otters eat?",
    context: "Otters mostly eat fish, along with frogs and crabs.",
    output: "They mostly eat fish.",
    reason: "The context says that otters mostly eat fish.",
    claim: "",
  },
  {
    input: "Do you know chess?",
    context: "Chess is a board game for two players.",
    output: "I play it every weekend with my brother.",
    reason: "The context does not mention weekends or a brother.",
    claim: "I play it every weekend with my brother",
  },
].map(({ reason, claim, ...material }) => {
  const shown = Object.entries(material).map(([name, text]) => fence(name, text)).join("\n\n");
  const reply = `{"reason": "${reason}", "unsupported_claim": "${claim}", "verdict": "${claim ? "no" : "yes"}"}`;
  return `Example:\n${shown}\n${reply}`;
});

/** Has the judge decide one check on one output. */
export function ruleOn(
  criterion: Criterion,
  { input = "(not recorded)", context = [], output }: Material,
  complete: Complete,
  temperature: number | null,
): Promise<Ruling> {
  const { kind } = criterion;
  const isGrounded = kind === "grounded";
  const text = isGrounded ? "" : criterion.text;
  const evidence = kind === "correct" ? [fence("reference", text)] : context.map((one) => fence("context", one));
  return askJudge(complete, {
    task: TASKS[kind](text),
    material: [fence("input", input), ...evidence, fence("output", output)],
    form: `{"reason": "<one or two sentences>", ${isGrounded ? CLAIM_FORM : ""}"verdict": "yes" or "no"}`,
    fields: isGrounded
      ? { reason: TEXT, unsupported_claim: TEXT, verdict: VERDICT }
      : { reason: TEXT, verdict: VERDICT },
    examples: isGrounded ? GROUNDED_EXAMPLES : undefined,
    temperature,
  }, (json) => {
    const choice = choiceIn(json.verdict, VERDICTS);
    if (!choice && typeof json.verdict !== "boolean") return { problem: 'verdict must be "yes" or "no"' };
    const holds = choice === "yes" || json.verdict === true;
    const claim = isGrounded ? claimIn(json) : undefined;
    const isQuoted = claim !== undefined && containsText(output, claim);
    if (holds && isQuoted) return { problem: 'verdict is "yes", so unsupported_claim must be empty' };
    const fact = (): string => {
      if (kind === "rubric") return `${visibleQuote(text, 120)} is ${holds ? "met" : "not met"}`;
      if (kind === "correct") return `the output ${holds ? "agrees" : "disagrees"} with ${visibleQuote(text, 120)}`;
      if (holds) return "the context supports every claim";
      if (!claim) return `the context does not support a claim in ${excerpt(output)}`;
      return `the context does not support ${visibleQuote(claim, 240)}${isQuoted ? "" : " (in the judge's words)"}`;
    };
    return { value: { holds, describe: () => [fact(), reasonIn(json, 500)].filter(Boolean).join(": ") } };
  });
}

function claimIn({ unsupported_claim: written }: Record<string, unknown>): string | undefined {
  const first = (Array.isArray(written) ? written : [written]).find((one) => typeof one === "string");
  const claim = first?.trim().replace(/^["“](.*)["”]$/s, "$1");
  return claim && !NO_CLAIM.test(claim) ? claim : undefined;
}
