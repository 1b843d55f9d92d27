import { distance } from "fastest-levenshtein";
import { InputError, quote } from "../../../core/base/error.ts";
import { nearest, suggest } from "../../../core/base/suggest.ts";
import { bareName, globTest } from "../../../core/cases/calls/names.ts";
import { type Case, type Demands, demandsIn } from "../../../core/cases/case.ts";
import type { Profile } from "../../run/work.ts";
import { FOLDER_REFERENCE } from "../../servers/settings.ts";
import type { Toolbox } from "./toolbox.ts";

/**
 * Refuses a `forbid` that is misspelt, an expected call that no model could make, and a `verify` that some
 * server could not answer.
 */
export function requireNamedTools(profiles: readonly Profile[], toolboxes: readonly Toolbox[]): void {
  const union = (key: "all" | "offered"): string[] => [...new Set(toolboxes.flatMap(({ names }) => names[key]))];
  const names = { all: union("all"), offered: union("offered") };
  // Each mistake once, as it is often copied into every question.
  const problems = new Map<string, string>();
  const add = (place: string, faults: Iterable<string>): void => {
    for (const fault of faults) if (!problems.has(fault)) problems.set(fault, `${place}: ${fault}`);
  };
  for (const { name, forbid = [], file, cases } of profiles) {
    add(`${toolboxes[0].context.source.name}: profile ${quote(name)}`, forbidFaults(forbid, names.all));
    for (const question of cases) {
      const place = `${file}: question ${quote(question.id)}`;
      for (const demands of demandsIn(question)) add(place, callFaults(demands, names));
      for (const toolbox of toolboxes) add(place, verifyFaults(question, toolbox));
    }
  }
  if (problems.size > 0) throw new InputError([...problems.values()]);
}

function* verifyFaults({ verify = [] }: Case, { names: { all }, settings }: Toolbox): Generator<string> {
  for (const { tool, args } of verify) {
    if (!all.includes(tool)) yield `verify calls ${quote(tool)}, which the server does not have. ${suggest(tool, all)}`;
    if (settings.isolate !== "task" && JSON.stringify(args).includes(FOLDER_REFERENCE)) {
      yield `verify uses ${FOLDER_REFERENCE}, which only isolated tasks have. Set "isolate": "task" in the mcp section.`;
    }
  }
}

/** Removing a forbidden tool is a good change, so a glob that fits none is refused only as a likely misspelling. */
function* forbidFaults(globs: readonly string[], all: readonly string[]): Generator<string> {
  // For `delte_*`, the names are cut to that length, so that `delete_*` can be the nearest.
  const stems = all.flatMap((name) =>
    [...name.matchAll(/[_.-]|$/g)].map(({ index }) => `${name.slice(0, index + 1)}*`)
  );
  for (const glob of globs.filter((one) => !all.some(globTest([one])))) {
    // Two letters apart, short names such as get_* and put_* are different words.
    const meant = nearest(glob, glob.endsWith("*") ? stems : all);
    if (meant === undefined || distance(glob, meant) > glob.length / 4) continue;
    yield `forbid ${quote(glob)} fits none of the server's tools, so it checks nothing. Did you mean ${quote(meant)}?`;
  }
}

function* callFaults({ calls }: Demands, { all, offered }: Toolbox["names"]): Generator<string> {
  if (!calls) return;
  yield* forbidFaults(calls.settings.forbid, all);
  const isIgnored = globTest(calls.settings.ignore);
  for (const { tool } of calls.expected) {
    const fits = (name: string): boolean => name === tool || bareName(name) === tool;
    if (isIgnored(tool) || offered.some(fits)) continue;
    yield all.some(fits)
      ? `the expected call ${quote(tool)} is to a tool that models are not offered. Add it to mcp.tools.`
      : `the expected call ${quote(tool)} fits none of the server's tools. ${suggest(tool, offered)}`;
  }
}
