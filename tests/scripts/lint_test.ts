import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { outputsOf } from "../../cli/action/outcome.ts";
import { ROOT } from "../support/cli.ts";
import { namesIn, needs, succeed } from "./support.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const filesIn = (folder, ending) =>
  namesIn(join(ROOT, folder)).filter((name) => name.endsWith(ending)).map((name) => `${folder}/${name}`);
const WORKFLOWS = [
  ...filesIn(".github/workflows", ".yml"),
  ...filesIn("examples", ".yml"),
  ...filesIn("examples/sweep", ".yml"),
];
const action = parse(read("action.yml"));

Deno.test("shellcheck is clean", needs("shellcheck"), async () => {
  await succeed(["shellcheck", "--external-sources", ".ci/run", ".ci/tools.sh", ...filesIn("scripts", ".sh")], {
    cwd: ROOT,
  });
});

Deno.test("actionlint is clean", needs("actionlint"), async () => {
  await succeed(["actionlint", ...WORKFLOWS], { cwd: ROOT });
});

Deno.test("action.yml hands every input over in the environment, and passes on every output", () => {
  const [step, ...others] = action.runs.steps;
  assert.deepEqual(others, []);
  assert.doesNotMatch(step.run, /\$\{\{/);
  assert.deepEqual(
    Object.entries(step.env),
    Object.keys(action.inputs).map((
      name,
    ) => [`INPUT_${name.toUpperCase().replace(/-/g, "_")}`, `\${{ inputs.${name} }}`]),
  );
  assert.deepEqual(
    Object.entries(action.outputs).map(([name, { value }]) => [name, value]),
    Object.keys(outputsOf({ problems: [] })).map((name) => [name, `\${{ steps.${step.id}.outputs.${name} }}`]),
  );
});

Deno.test("the example workflow gives only inputs that the action has", () => {
  const step = parse(read("examples/github-workflow.yml")).jobs.evaluate.steps.find(({ id }) => id === "evalsmith");
  assert.deepEqual(Object.keys(step.with).filter((name) => !(name in action.inputs)), []);
});

Deno.test("no scheduled workflow gates pull requests, as GitHub disables it after 60 idle days", () => {
  const triggers = WORKFLOWS.map((path) => Object.keys(parse(read(path)).on));
  assert.deepEqual(triggers.filter((names) => names.includes("schedule") && names.includes("pull_request")), []);
});

Deno.test("CI, the release and the image pin the same Deno", () => {
  const pins = [".ci/run", "Dockerfile", ...WORKFLOWS].flatMap((path) =>
    read(path).match(/(?<=deno[@:])[\d.]+/g) ?? []
  );
  assert.equal(new Set(pins).size, 1, pins.join(" "));
});
