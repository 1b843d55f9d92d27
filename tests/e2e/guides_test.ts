// Follows each guide in an empty folder, and each other page in one made by `init`.
// The info string of a fenced block says what to do with it:
//   LANG file=PATH   written to PATH
//   sh               run with `evalsmith` on PATH; it must exit 0, or N with `exit=N`; `sh skip` is not run
//   text             each line but `...` must appear in the output of the last `sh` block
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { EVALSMITH, folder, ROOT } from "../support/cli.ts";
import { fencedBlocks, pageWithModel } from "../support/guides.ts";

/** Runs a block to its first failing command. The output has stdout and stderr, as a terminal shows them. */
async function runShell(script, cwd, env) {
  const args = ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${script}`];
  const { code, stdout } = await new Deno.Command("bash", { args, cwd, env, stdin: "null" }).output();
  return { code, output: new TextDecoder().decode(stdout) };
}

/** Follows a guide, and returns how many blocks it ran. */
async function follow(markdown) {
  const quoted = EVALSMITH.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  using bin = folder({ evalsmith: `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n` });
  Deno.chmodSync(bin.file("evalsmith"), 0o755);
  const PATH = [bin.path, dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter);
  const env = { PATH, NO_COLOR: "1" };

  using project = folder();
  let ran = 0;
  let output;
  for (const { language, options, text } of fencedBlocks(markdown)) {
    if (options.file) {
      project.write(options.file, `${text}\n`);
    } else if (language === "sh" && "skip" in options) {
      output = undefined;
    } else if (language === "sh") {
      const outcome = await runShell(text, project.path, env);
      assert.equal(outcome.code, Number(options.exit ?? 0), `${text}\nexited ${outcome.code}:\n${outcome.output}`);
      output = outcome.output;
      ran++;
    } else if (language === "text" && output !== undefined) {
      const lines = text.split("\n").map((line) => line.trim());
      const absent = lines.filter((line) => line !== "..." && !output.includes(line));
      assert.equal(absent.length, 0, `The guide shows\n${absent.join("\n")}\nbut the output is\n${output}`);
    }
  }
  return ran;
}

for (const path of globSync(["README.md", "docs/guides/*.md"], { cwd: ROOT })) {
  Deno.test(`${path} works as written`, async () => {
    await using page = pageWithModel(path);
    const ran = await follow(page.markdown);
    assert.ok(ran > 0, "The guide has no command to run.");
  });
}

for (const path of globSync("docs/*.md", { cwd: ROOT })) {
  if (!/^```sh(?! skip)/m.test(Deno.readTextFileSync(join(ROOT, path)))) continue;
  Deno.test(`the commands of ${path} work as written`, async () => {
    await using page = pageWithModel(path);
    assert.ok(await follow(`~~~sh\nevalsmith init\n~~~\n${page.markdown}`) > 1);
  });
}

Deno.test("a guide fails on a wrong exit code or a line that is not printed", async () => {
  const fence = (info, text) => `~~~${info}\n${text}\n~~~\n`;
  const start = fence("text file=a/b.txt", "one\ntwo") + fence("sh skip", "false") + fence("sh", "cat a/b.txt");
  assert.equal(await follow(start + fence("text", "one\n...\ntwo") + fence("sh exit=2", "evalsmith nonsense")), 2);
  await assert.rejects(follow(start + fence("text", "three")), /The guide shows\nthree/);
  await assert.rejects(follow(fence("sh", "false\ntrue")), /exited 1/);
});
