// Runs a GitHub workflow's job on a pull request of a real git repository, with the program as the action.
import assert from "node:assert/strict";
import { delimiter, dirname, join, resolve } from "node:path";
import { parse } from "yaml";
import { evalsmith, folder, ROOT } from "./cli.ts";

const ACTION = parse(Deno.readTextFileSync(join(ROOT, "action.yml")));

export async function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const { success, stderr } = await new Deno.Command("git", { args: [...identity, ...args], cwd }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
}

/** Fills in the expressions that the example workflow uses. Any other fails the test. */
function filledIn(value, { temp, labels }) {
  return String(value).replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => {
    if (expression === "github.base_ref") return "main";
    if (expression === "runner.temp") return temp;
    const label = /^contains\(github\.event\.pull_request\.labels\.\*\.name, '(.*)'\)$/.exec(expression);
    assert.ok(label, `unknown expression: ${expression}`);
    return labels.includes(label[1]);
  });
}

/** As GitHub does, gives a pull request merged into its base unless a `ref` is named. */
async function checkOut(origin, branch, workspace, { ref, path = "." }) {
  await git(workspace, "clone", "--quiet", "--branch", ref ?? "main", origin, path);
  if (!ref) await git(join(workspace, path), "merge", "--quiet", "--no-edit", `origin/${branch}`);
}

function runAction(inputs, workspace, temp) {
  const env = { GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") };
  env.PATH = [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter);
  for (const name of Object.keys(inputs)) assert.ok(name in ACTION.inputs, `the action has no input ${name}`);
  for (const [name, input] of Object.entries(ACTION.inputs)) {
    env[`INPUT_${name.toUpperCase().replaceAll("-", "_")}`] = inputs[name] ?? input.default ?? "";
  }
  return evalsmith(["action"], { cwd: workspace, env });
}

/** Gives the exit code, the output and the result JSON of the last evalsmith step that ran. */
export async function runWorkflow(path, { origin, branch, labels = [] }) {
  using workspace = folder();
  using temp = folder();
  const [{ steps }] = Object.values(parse(Deno.readTextFileSync(path)).jobs);
  let outcome;
  for (const step of steps) {
    const given = Object.entries(step.with ?? {});
    const inputs = Object.fromEntries(
      given.map(([name, value]) => [name, filledIn(value, { temp: temp.path, labels })]),
    );
    const [action] = step.uses.split("@");
    if (action === "actions/checkout") {
      await checkOut(origin, branch, workspace.path, inputs);
    } else if (action === "OWNER/evalsmith") {
      const { code, stdout, stderr } = await runAction(inputs, workspace.path, temp.path);
      const report = await Deno.readTextFile(resolve(workspace.path, inputs["report-file"])).catch(() => "null");
      outcome = { code, log: stdout + stderr, result: JSON.parse(report) };
      if (code !== 0 && !step["continue-on-error"]) break;
    } else {
      assert.equal(action, "actions/upload-artifact");
    }
  }
  return outcome;
}
