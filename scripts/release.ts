import { join } from "node:path";
import { parseArgs } from "node:util";
import { VERSION } from "../core/base/version.ts";
import { DIST } from "./deno.ts";
import { assemble } from "./release/assemble.ts";
import { compile, TARGETS } from "./release/executable.ts";
import { REPOSITORY } from "./release/repository.ts";
import { script } from "./release/run.ts";

await script(async () => {
  const { target: targets = TARGETS, tag, repository } = parseArgs({
    args: Deno.args,
    options: { target: { type: "string", multiple: true }, tag: { type: "string" }, repository: { type: "string" } },
  }).values;
  // The action finds its download by these two, so a release that disagrees with them could not be used.
  if (tag !== undefined && tag !== `v${VERSION}`) {
    throw new Error(`the tag is ${tag}, but deno.json has version ${VERSION}. Make them agree.`);
  }
  if (repository !== undefined && repository !== REPOSITORY) {
    throw new Error(`set REPOSITORY=${repository} in scripts/release/repository.env before releasing from there.`);
  }
  const folder = join(DIST, "release");
  await assemble({ folder, repository: REPOSITORY, targets, build: compile });
  console.log(`evalsmith ${VERSION} is in ${folder}`);
});
