import { cutLists, type Room } from "../base/cut.ts";
import { InputError } from "../base/error.ts";
import { cutBaseline } from "../scores/baseline/cut.ts";
import { type Sections, sectionsIn } from "../results/table.ts";
import type { Result } from "./result.ts";

/** A result with its lists and texts cut to `room`. No count, mean or verdict changes. */
export function cutResult(result: Result, room: Room): Result {
  const { baseline, live } = result;
  const parts = sectionsIn(result).map(({ section, part }) => [section.resultKey, section.cut(part, room)]);
  return {
    ...cutLists(result, room.items, { slices: ({ value }) => value }),
    ...Object.fromEntries(parts),
    baseline: baseline && cutBaseline(baseline, room),
    live: live && { ...live, toReview: undefined },
  };
}

/** A model writes a section out again to pass it on. One that it has shortened or altered must not get a verdict. */
export function requireConsistent(sections: Sections): void {
  const problems = sectionsIn(sections).flatMap(({ section, part }) => {
    const fields = Object.entries(section.agreement(part)).filter(([, agrees]) => !agrees).map(([field]) => field);
    return fields.length === 0 ? [] : [
      `${section.resultKey}: the rest of the section contradicts ${fields.join(", ")}. Pass it exactly as the tool ` +
      "returned it, with every list item, every digit and `omitted`, or use run_suite.",
    ];
  });
  if (problems.length > 0) throw new InputError(problems);
}
