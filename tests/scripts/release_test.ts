import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { assemble } from "../../scripts/release/assemble.ts";
import { isWindows, TARGETS } from "../../scripts/release/executable.ts";
import { folder, ROOT } from "../support/cli.ts";
import { assertWorks, LAUNCHER, namesIn, needs, PATH, serveFolder, sha256, succeed } from "./support.ts";

const NOTICES = ["LICENSE", "THIRD_PARTY_LICENSES.txt"];

Deno.test("a release folder", needs("tar", "zip", "unzip", "curl"), async (test) => {
  const at = "releases/latest/download";
  using dir = folder({ [`${at}/evalsmith-stale.tar.gz`]: "" });
  await using repository = serveFolder(dir.path);
  const file = (name) => dir.file(join(at, name));
  // Compiling downloads a runtime for each target, so a launcher takes the executable's place.
  const build = (target, stage) =>
    Deno.writeTextFile(join(stage, isWindows(target) ? "evalsmith.exe" : "evalsmith"), LAUNCHER, { mode: 0o755 });
  await assemble({ folder: dir.file(at), repository: repository.url, targets: TARGETS, build });

  await test.step("holds every target, the portable bundle and the installers, each with its checksum", () => {
    const names = [
      "evalsmith-aarch64-apple-darwin.tar.gz",
      "evalsmith-aarch64-pc-windows-msvc.zip",
      "evalsmith-aarch64-unknown-linux-gnu.tar.gz",
      "evalsmith-portable.tar.gz",
      "evalsmith-x86_64-apple-darwin.tar.gz",
      "evalsmith-x86_64-pc-windows-msvc.zip",
      "evalsmith-x86_64-unknown-linux-gnu.tar.gz",
      "install.ps1",
      "install.sh",
    ];
    assert.deepEqual(namesIn(dir.file(at)), ["SHA256SUMS", ...names]);
    assert.equal(dir.read(`${at}/SHA256SUMS`), names.map((name) => `${sha256(file(name))}  ${name}\n`).join(""));
  });

  await test.step("has the executable and the licences at each archive's root", async () => {
    const lines = async (command) => (await succeed(command)).trim().split("\n");
    const [tar, zip] = ["evalsmith-aarch64-apple-darwin.tar.gz", "evalsmith-x86_64-pc-windows-msvc.zip"].map(file);
    assert.deepEqual(await lines(["tar", "-tzf", tar]), [...NOTICES, "evalsmith"]);
    assert.deepEqual(await lines(["unzip", "-Z1", zip]), [...NOTICES, "evalsmith.exe"]);
    const licenses = await succeed(["unzip", "-p", zip, NOTICES[1]]);
    // fast-uri comes in only through ajv.
    for (const name of ["Deno", "zod", "preact", "@modelcontextprotocol/sdk", "fast-uri"]) {
      assert.match(licenses, new RegExp(`^${name} [\\d.]+ \\(.+\\)\n\n(?!The package holds no)`, "m"));
    }
    assert.doesNotMatch(licenses, /^playwright-core /m);
  });

  await test.step("has installers that know the repository", async () => {
    assert.ok(dir.read(`${at}/install.ps1`).includes(`$published_at = '${repository.url}'`));
    const env = { HOME: dir.path };
    await succeed(["sh", "-c", `curl -fsSL ${repository.url}/${at}/install.sh | sh`], { env });
    assert.equal(dir.read(".local/bin/evalsmith"), LAUNCHER);
  });

  await test.step("has a portable bundle that runs through a link", async () => {
    Deno.mkdirSync(dir.file("un packed"));
    await succeed(["tar", "-xzf", file("evalsmith-portable.tar.gz")], { cwd: dir.file("un packed") });
    Deno.symlinkSync(dir.file("un packed/evalsmith"), dir.file("link"));
    await assertWorks(dir.file("link"), { PATH: `${dirname(Deno.execPath())}:${PATH}` });
  });
});

Deno.test("a tag, repository or target that does not fit stops the build before it starts", async () => {
  const mistakes = [
    [["scripts/release.ts", "--tag", "v0.0.0"], /^error: the tag is v0\.0\.0, but deno\.json has version/],
    [["scripts/release.ts", "--repository", "elsewhere"], /^error: set REPOSITORY=elsewhere in /],
    [["scripts/compile.ts", "--target", "x86_64-unknown-linux-musl"], /^error: unknown target .* aarch64-apple-darwin/],
  ];
  for (const [args, message] of mistakes) {
    const command = new Deno.Command(Deno.execPath(), { args: ["run", "-q", "-A", ...args], cwd: ROOT });
    const { code, stderr } = await command.output();
    assert.equal(code, 1);
    assert.match(new TextDecoder().decode(stderr), message);
  }
});
