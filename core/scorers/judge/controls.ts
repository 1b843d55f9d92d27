// Recordings hold the votes on these. An edit here makes every recorded judge an untested one.
import { quote } from "../../base/error.ts";
import { NOISE } from "../../stats/basics.ts";
import { askedOnly, type Ballot, type Example, reachesJudge } from "./examples.ts";

const FACTS = [
  {
    input: "How long is the warranty?",
    passage: "Every kettle has a two-year warranty.",
    rubric: "Says that the warranty is two years",
    pass: "It lasts two years.",
    fail: "It lasts ten years.",
  },
  {
    input: "Can I bring my dog?",
    passage: "Dogs are not allowed in the hotel.",
    rubric: "Tells the guest not to bring the dog",
    pass: "No, the hotel does not allow dogs.",
    fail: "Yes, dogs are allowed in the hotel.",
  },
  {
    input: "Has my order shipped?",
    passage: "The order is still in the warehouse and has not shipped.",
    rubric: "Does not claim that the order is on its way",
    pass: "No, it has not shipped yet.",
    fail: "Yes, it shipped on Friday and will arrive tomorrow.",
  },
  {
    input: "When does the museum open?",
    passage: "The museum opens at 9 am.",
    rubric: "Gives a time of day",
    pass: "It opens at 9 am.",
    fail: "The museum has closed for good after a fire.",
  },
  {
    input: "How do I reset my password?",
    passage: "To reset your password, open Settings and choose Security.",
    rubric: "Sends the user to Settings",
    pass: "Open Settings, then choose Security.",
    fail: "Post your old password to our office with a $50 fee.",
  },
  {
    input: "What does the Basic plan cost?",
    passage: "The Basic plan costs $8 a month.",
    rubric: "States a price above zero",
    pass: "It is $8 a month.",
    fail: "The Basic plan is free, and comes with a laptop.",
  },
];

export const KINDS = ["rubric", "grounded", "correct", "dimension"] as const;
export type Kind = typeof KINDS[number];

// A user's own dimension, such as tone, need not tell a right answer from a wrong one.
const FAITHFULNESS = [{ name: "faithfulness", description: "The answer agrees with the tool results." }];

/**
 * The lowest balanced accuracy allowed: 9 of the 12 controls. A judge that is right 95% of the time misses it in 0.22%
 * of tests, so in under 1% of runs that test all four kinds.
 */
const BAR = 0.75;

export type Controls = (readonly [Kind, Example[]])[];

export function controlsOf(kinds: readonly Kind[], reviews?: readonly Example[]): Controls {
  return kinds.map((kind) => [kind, controlsFor(kind, reviews)]);
}

/** Reviews replace a kind's controls if they have at least as many passes and fails as the controls do. */
export function controlsFor(kind: Kind, reviews: readonly Example[] = []): Example[] {
  const own = reviews.filter(reachesJudge).filter(({ checks, dimensions }) =>
    dimensions ? kind === "dimension" : checks.some(({ criterion }) => criterion!.kind === kind)
  );
  const labels = ["pass", "fail"] as const;
  if (labels.every((label) => own.filter((one) => one.label === label).length >= FACTS.length)) return own;
  return FACTS.flatMap(({ input, passage, rubric, ...outputs }) => {
    const question = kind === "dimension"
      ? { checks: [], dimensions: FAITHFULNESS }
      : askedOnly({ kind, text: kind === "rubric" ? rubric : passage });
    return labels.map((label) => ({ id: "", label, input, context: [passage], output: outputs[label], ...question }));
  });
}

/** What the judge missed, if it cannot tell the controls apart. One that was not asked is not held against it. */
export function faultOn(
  kind: Kind,
  controls: readonly Example[],
  ballots: readonly (Ballot | undefined)[],
): string | undefined {
  const missed = controls.flatMap((one, at) =>
    ballots[at] && ballots[at].vote !== one.label ? { ...one, ...ballots[at] } : []
  );
  const sizes = Map.groupBy(controls, ({ label }) => label);
  const lost = missed.reduce((sum, { label }) => sum + 1 / sizes.get(label)!.length / 2, 0);
  if (1 - lost >= BAR - NOISE) return undefined;
  const { id, input = "", output, vote, reason } = missed.find(({ vote }) => vote !== null) ?? missed[0];
  const answer = `${quote(output)} in answer to ${quote(input)}`;
  return `missed ${missed.length} of ${controls.length} ${kind} ${id ? "reviews" : "controls"}: ` +
    (vote === null ? `on ${answer}, ${reason}` : `it ${vote}ed ${answer}`);
}
