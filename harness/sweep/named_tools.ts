import { InputError, quote } from "../../core/base/error.ts";
import { nearest, suggest } from "../../core/base/suggest.ts";
import { bareName, globTest } from "../../core/sections/agent/names.ts";
import type { LoadedProfile } from "./planning.ts";
import type { Question } from "./questions.ts";
import type { Toolbox } from "./toolbox.ts";

/** Refuses a `forbid` that no call could break, and an expected call that no model could make. */
export function requireNamedTools(profiles: readonly LoadedProfile[], names: Toolbox["names"]): void {
  // Each mistake once, as it is often copied into every question.
  const problems = new Map<string, string>();
  for (const { file, questions } of profiles) {
    for (const question of questions) {
      for (const fault of faultsIn(question, names)) {
        if (!problems.has(fault)) problems.set(fault, `${file}: question ${quote(question.id)}: ${fault}`);
      }
    }
  }
  if (problems.size > 0) throw new InputError([...problems.values()]);
}

function* faultsIn({ calls }: Question, { all, offered }: Toolbox["names"]): Generator<string> {
  if (!calls) return;
  for (const glob of calls.settings.forbid) {
    if (all.some(globTest([glob]))) continue;
    yield `forbid ${quote(glob)} fits none of the server's tools, so it checks nothing. ${globRemedy(glob, all)}`;
  }
  const isIgnored = globTest(calls.settings.ignore);
  for (const { written: { tool } } of calls.expectations) {
    const fits = (name: string): boolean => name === tool || bareName(name) === tool;
    if (isIgnored(tool) || offered.some(fits)) continue;
    yield all.some(fits)
      ? `the expected call ${quote(tool)} is to a tool that models are not offered. Add it to mcp.tools.`
      : `the expected call ${quote(tool)} fits none of the server's tools. ${suggest(tool, offered)}`;
  }
}

/** For `delte_*`, the names are cut to that length, so that `delete_*` can be the nearest. */
function globRemedy(glob: string, names: readonly string[]): string {
  if (!glob.endsWith("*")) return suggest(glob, names);
  const stems = names.flatMap((name) => [...name.matchAll(/[_.-]|$/g)].map(({ index }) => name.slice(0, index + 1)));
  const meant = nearest(glob, stems.map((stem) => `${stem}*`));
  return meant === undefined ? suggest(glob, names) : `Did you mean ${quote(meant)}?`;
}
