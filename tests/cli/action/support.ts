import { join } from "node:path";
import { SUITE_FILES } from "../../../examples/suite_files.ts";
import { LAUNCHER, writeExecutable } from "../../scripts/support.ts";
import { folder, ROOT } from "../../support/cli.ts";

const ACTION_FILES = ["action.yml", "deno.json", "scripts/action.sh", "scripts/install.sh"];

/** A user's repository: the example suite, the program as `./evalsmith`, and the action in `action/`. */
export function workspace(files = {}) {
  const dir = folder({
    ...SUITE_FILES,
    "regressed.yaml": SUITE_FILES["evalsmith.yaml"].replace(
      "prompts/candidate.json",
      "prompts/candidate-regressed.json",
    ),
    ...Object.fromEntries(ACTION_FILES.map((name) => [`action/${name}`, Deno.readTextFileSync(join(ROOT, name))])),
    // Not the project's own address, so that no test can reach it.
    "action/scripts/release/repository.env": "REPOSITORY=\n",
    ...files,
  });
  writeExecutable(dir, "evalsmith", LAUNCHER);
  return dir;
}

/** The files of a suite, `hostile.yaml`, in which `text` is the name, a regressed case's id and its output. */
export const hostileSuite = (text) => ({
  "hostile.yaml": { name: text, prompts: { golden: "golden.json", baseline: "old.json", candidate: "new.json" } },
  "golden.json": [{ id: text, input: text, checks: [{ type: "contains", value: "refund" }] }],
  "old.json": { [text]: "refund" },
  "new.json": { [text]: text },
});
