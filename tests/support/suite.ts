import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { suiteReport } from "../../core/suite/report.ts";
import { folder } from "./cli.ts";

export const contains = (value) => [{ type: "contains", value }];

/** A command that prints `{id, ...reply(line)}` for each line that it reads. `reply` runs in the command's process. */
export function program(reply) {
  const script = `for (const text of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
    const line = JSON.parse(text);
    console.log(JSON.stringify({ id: line.id, ...(${reply})(line) }));
  }`;
  return { command: [Deno.execPath(), "eval", "--no-config", script] };
}

/** A folder with a suite of these cases, for `using`. `check` runs it, and adds the `result` that it wrote. */
export function suiteFolder(cases, settings, files = {}) {
  const dir = folder({ "cases.json": cases, ...files });
  const configure = (more) => dir.write("evalsmith.yaml", { cases: "cases.json", ...more });
  configure(settings);
  async function check(...flags) {
    rmSync(dir.file("result.json"), { force: true });
    const outcome = await dir.run(["run", "--report", "result.json", ...flags]);
    try {
      return { ...outcome, result: JSON.parse(dir.read("result.json")) };
    } catch {
      assert.fail(`exit ${outcome.code} and no result: ${outcome.stderr}`);
    }
  }
  return Object.assign(dir, { configure, check });
}

/** The JUnit cases of a result with one section. */
export function junitCases(sections, gates = []) {
  return suiteReport({ name: "suite", ...sections, gates, slices: [] }).testSuites()[0].cases;
}
