import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { VERSION } from "../../core/base/version.ts";
import {
  ARCHIVE,
  assertWorks,
  execute,
  namesIn,
  needs,
  PATH,
  pathOf,
  serveFolder,
  sha256,
  writeExecutable,
  writeRelease,
} from "../scripts/support.ts";
import { folder, ROOT } from "../support/cli.ts";

const ZIP = "evalsmith-x86_64-pc-windows-msvc.zip";
const SCRIPT = join(ROOT, "scripts", "install.sh");
const printing = (text) => `#!/bin/sh\necho ${text}\n`;

/** Both run as they do from a download: the script's text comes through a pipe. */
const INSTALLERS = {
  "install.sh": {
    options: needs("tar", "curl"),
    command: ["sh", "-c", 'cat "$0" | sh', SCRIPT],
    archive: ARCHIVE,
    name: "evalsmith",
  },
  "install.ps1": {
    options: needs("pwsh", "zip"),
    command: ["pwsh", "-NoProfile", "-Command", "Get-Content -Raw $env:SCRIPT | Invoke-Expression"],
    env: {
      SCRIPT: join(ROOT, "scripts", "install.ps1"),
      PROCESSOR_ARCHITECTURE: "AMD64",
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    },
    archive: ZIP,
    name: "evalsmith.exe",
  },
};

for (const [title, { options, command, env, archive, name }] of Object.entries(INSTALLERS)) {
  const install = (dir, settings) =>
    execute(command, { env: { HOME: dir.path, EVALSMITH_INSTALL_DIR: dir.file("my bin"), ...env, ...settings } });
  const installed = join("my bin", name);

  Deno.test(`${title} installs by file:// a program that works outside the checkout`, options, async () => {
    using dir = folder();
    const release = await writeRelease(dir, { at: "air gap", archive });
    const { code, stdout, stderr } = await install(dir, { EVALSMITH_BASE_URL: pathToFileURL(release).href });
    assert.equal(code, 0, stderr);
    assert.ok(stdout.includes(`Installed evalsmith ${VERSION} as ${dir.file(installed)}`), stdout);
    assert.match(stdout, /to your PATH/);
    assert.deepEqual(namesIn(dir.file("my bin")), [name]);
    await assertWorks(dir.file(installed));
  });

  Deno.test(`${title} upgrades from an HTTP mirror whose checksums were saved on Windows`, options, async () => {
    using dir = folder({ [installed]: "old" });
    await using mirror = serveFolder(await writeRelease(dir, { archive }));
    const sum = sha256(dir.file(`release/${archive}`)).toUpperCase();
    dir.write("release/SHA256SUMS", `${"0".repeat(64)} *${archive}.old\r\n${sum} *${archive}\r\n`);
    const { code, stderr } = await install(dir, { EVALSMITH_BASE_URL: `${mirror.url}/`, EVALSMITH_VERSION: VERSION });
    assert.equal(code, 0, stderr);
    assert.deepEqual(namesIn(dir.file("my bin")), [name]);
    await assertWorks(dir.file(installed));
  });

  Deno.test(`${title} finds the latest or a named version among a repository's releases`, options, async () => {
    using dir = folder();
    await writeRelease(dir, { at: "releases/latest/download", archive, executable: printing("2.0.0") });
    await writeRelease(dir, { at: "releases/download/v1.0.0", archive, executable: printing("1.0.0") });
    await using repository = serveFolder(dir.path);
    for (const [asked, got] of [["", "2.0.0"], ["v1.0.0", "1.0.0"]]) {
      const settings = { EVALSMITH_REPOSITORY: repository.url, EVALSMITH_VERSION: asked, EVALSMITH_INSTALL_DIR: "" };
      const { code, stderr } = await install(dir, settings);
      assert.equal(code, 0, stderr);
      assert.equal(dir.read(`.local/bin/${name}`), printing(got));
    }
  });

  const REFUSALS = {
    "a corrupted archive": [/does not match its checksum/, (dir) => {
      const bytes = Deno.readFileSync(dir.file(`release/${archive}`));
      dir.write(`release/${archive}`, bytes.with(40, bytes[40] ^ 1));
    }],
    "a release without checksums": [/annot get/, (dir) => Deno.removeSync(dir.file("release/SHA256SUMS"))],
    "an archive that has no checksum": [/has no checksum/, (dir) => void dir.write("release/SHA256SUMS", "")],
    "a program that fails": [/does not run/, async (dir) => {
      await writeRelease(dir, { archive, executable: "#!/bin/sh\necho 1.0.0; exit 1\n" });
    }],
    "a program that says nothing": [/does not run/, async (dir) => {
      await writeRelease(dir, { archive, executable: "#!/bin/sh\n" });
    }],
    "another version than was asked for": [/holds version/, () => ({ EVALSMITH_VERSION: "1.0" })],
    "a version that is a path": [/look like 0\.1\.0/, () => ({ EVALSMITH_VERSION: "1/../../other" })],
    "to guess where the release is": [/knows of no published release/, () => ({ EVALSMITH_BASE_URL: "" })],
  };
  for (const [fault, [message, spoil]] of Object.entries(REFUSALS)) {
    Deno.test(`${title} refuses ${fault}, and keeps the old program`, options, async () => {
      using dir = folder({ [installed]: "old" });
      await using mirror = serveFolder(await writeRelease(dir, { archive, executable: printing("1.0.0") }));
      const address = mirror.url.replace("//", "//user:hunter2@");
      const { code, stdout, stderr } = await install(dir, { EVALSMITH_BASE_URL: address, ...await spoil(dir) });
      assert.equal(code, 1);
      assert.match(stderr, message);
      assert.doesNotMatch(stdout + stderr, /Installed|hunter2/);
      assert.equal(dir.read(installed), "old");
      assert.deepEqual(namesIn(dir.file("my bin")), [name]);
    });
  }
}

/** Runs install.sh on a machine that describes itself as `system`, `processor` and `libc`. */
function installOn(dir, [system, processor, libc]) {
  writeExecutable(dir, "tools/uname", `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo ${processor}; fi\n`);
  writeExecutable(dir, "tools/ldd", `#!/bin/sh\necho ${libc} libc >&2; exit 1\n`);
  const env = { PATH: `${dir.file("tools")}:${PATH}`, HOME: dir.path, EVALSMITH_BASE_URL: dir.file("release") };
  return execute(["sh", SCRIPT], { env });
}

Deno.test("install.sh picks the archive of each target", needs("tar"), async () => {
  const machines = {
    "x86_64-unknown-linux-gnu": ["Linux", "x86_64", "GNU"],
    "aarch64-unknown-linux-gnu": ["Linux", "aarch64", "GNU"],
    "x86_64-apple-darwin": ["Darwin", "x86_64", "no"],
    "aarch64-apple-darwin": ["Darwin", "arm64", "no"],
  };
  for (const [target, machine] of Object.entries(machines)) {
    using dir = folder();
    await writeRelease(dir, { archive: `evalsmith-${target}.tar.gz`, executable: printing(target) });
    assert.match((await installOn(dir, machine)).stdout, new RegExp(`Installed evalsmith ${target} `));
  }
});

Deno.test("install.sh names the portable bundle on musl and wherever else no executable runs", needs(), async () => {
  const machines = {
    musl: ["Linux", "x86_64", "musl"],
    riscv64: ["Linux", "riscv64", "GNU"],
    FreeBSD: ["FreeBSD", "amd64", "no"],
  };
  for (const [cause, machine] of Object.entries(machines)) {
    using dir = folder();
    const { code, stderr } = await installOn(dir, machine);
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`^error: .*${cause}.*evalsmith-portable\\.tar\\.gz\\.\n$`));
    assert.deepEqual(namesIn(dir.path), ["tools"]);
  }
});

Deno.test(
  "install.sh manages with wget and shasum, but not without a checksum tool",
  needs("wget", "shasum"),
  async () => {
    using dir = folder();
    await using mirror = serveFolder(await writeRelease(dir, { executable: printing("1.0.0") }));
    // Not links, as a tool may look for its parts beside the path that it was started by.
    const provide = (tool) => writeExecutable(dir, `tools/${tool}`, `#!/bin/sh\nexec '${pathOf(tool)}' "$@"\n`);
    "uname grep sed tr awk mkdir mktemp rm mv chmod tar gzip wget".split(" ").forEach(provide);
    const env = { PATH: dir.file("tools"), HOME: dir.path, EVALSMITH_BASE_URL: mirror.url };
    assert.match((await execute([pathOf("sh"), SCRIPT], { env })).stderr, /^error: .*needs sha256sum or shasum/);
    assert.deepEqual(namesIn(dir.file(".local/bin")), []);
    provide("shasum");
    assert.match((await execute([pathOf("sh"), SCRIPT], { env })).stdout, /Installed evalsmith 1\.0\.0/);
  },
);
