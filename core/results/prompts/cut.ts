import { cutLines, cutLists, cutText, inOrder, type Room } from "../../base/cut.ts";
import { CASE_STATUSES, type RegressionResult, type Side } from "./result.ts";

/** Ids are short, and still say where to look when no case fits. */
const FEWEST_IDS = 10;

export function cutRegression(regression: RegressionResult, room: Room): RegressionResult {
  const worst = cutLists(regression, room.items, { perCase: ({ status }) => CASE_STATUSES.indexOf(status) });
  const cut = cutLists(worst, Math.max(room.items, FEWEST_IDS), {
    regressions: inOrder,
    improvements: inOrder,
    newFailures: inOrder,
    failingOnBoth: inOrder,
    flaky: inOrder,
    undecided: inOrder,
    missingFromBaseline: inOrder,
    missingFromCandidate: inOrder,
    notInGolden: inOrder,
  });
  const perCase = cut.perCase.map((one) => ({
    ...one,
    definition: undefined,
    input: one.input && cutText(one.input, room),
    newlyFailed: one.newlyFailed && cutLines(one.newlyFailed, room),
    baseline: cutSide(one.baseline, room),
    candidate: cutSide(one.candidate, room),
    confirmation: one.confirmation && {
      baseline: cutSide(one.confirmation.baseline, room),
      candidate: cutSide(one.confirmation.candidate, room),
    },
    judge: one.judge && { ...one.judge, reason: cutText(one.judge.reason, room) },
  }));
  return { ...cut, perCase };
}

function cutSide(side: Side, room: Room): Side {
  // Reports count a side's samples, so all are kept and share the room of one output.
  const each = { ...room, characters: Math.ceil(room.characters / (side.samples?.length ?? 1)) };
  return {
    ...side,
    failures: cutLines(side.failures, room),
    output: side.output && cutText(side.output, room),
    samples: side.samples?.map((one) => ({
      ...one,
      output: cutText(one.output, each),
      failures: cutLines(one.failures, each),
    })),
  };
}
