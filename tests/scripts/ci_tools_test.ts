import assert from "node:assert/strict";
import { join } from "node:path";
import { folder, ROOT } from "../support/cli.ts";
import { needs, pathOf, succeed, writeExecutable } from "./support.ts";

const BASICS = ["bash", "env", "tail", "xargs", "echo", "mkdir", "touch", "chmod"];

/** Runs the install step of .ci/run where PATH has only the basics and, if given, this micromamba. */
async function install(micromamba) {
  using dir = folder({ "bin/.keep": "" });
  for (const name of BASICS) Deno.symlinkSync(pathOf(name), dir.file(`bin/${name}`));
  if (micromamba) writeExecutable(dir, "bin/micromamba", `#!/bin/sh\n${micromamba}\n`);
  const steps = 'set -euo pipefail; . "$0"; install_tools; print_skipped';
  const env = { PATH: dir.file("bin"), HOME: dir.path };
  return await succeed([pathOf("bash"), "-c", steps, join(ROOT, ".ci", "tools.sh")], { env });
}

Deno.test("CI says what it skips when nothing can install the tools", needs(...BASICS), async () => {
  assert.match(await install(), /Skipped linting the workflows: actionlint is not installed, and no package manager/);
});

Deno.test("a failed install does not fail CI", needs(...BASICS), async () => {
  const output = await install("echo no route; exit 1");
  assert.match(output, /no route.*Skipped the action in a real workflow: act could not be installed with micromamba/s);
});

Deno.test("an installed tool is on PATH, and its tests are not skipped", needs(...BASICS), async () => {
  const output = await install('mkdir -p "$4/bin"; touch "$4/bin/${4##*/}"; chmod +x "$4/bin/${4##*/}"');
  assert.match(output, /Installing shellcheck with micromamba/);
  assert.doesNotMatch(output, /linting|real workflow/);
});
