import { createHash } from "node:crypto";
import { join } from "node:path";
import { ROOT } from "../deno.ts";
import { isWindows } from "./executable.ts";
import { thirdPartyLicenses } from "./licenses.ts";
import { writePortable } from "./portable.ts";
import { withRepository } from "./repository.ts";
import { run } from "./run.ts";

export interface Release {
  folder: string;
  repository: string;
  targets: readonly string[];
  /** Writes the target's executable into the folder. */
  build(target: string, folder: string): Promise<unknown>;
}

/** Fills the release folder. `SHA256SUMS` comes last, so nothing installs from a folder left half built. */
export async function assemble({ folder, repository, targets, build }: Release): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  for (const name of namesIn(folder)) await Deno.remove(join(folder, name));
  const licenses = await thirdPartyLicenses();

  const pack = async (name: string, fill: (stage: string) => Promise<unknown>): Promise<void> => {
    const stage = await Deno.makeTempDir({ prefix: "evalsmith-release-" });
    try {
      await fill(stage);
      await Deno.copyFile(join(ROOT, "LICENSE"), join(stage, "LICENSE"));
      await Deno.writeTextFile(join(stage, "THIRD_PARTY_LICENSES.txt"), licenses);
      const archive = join(folder, `evalsmith-${name}`);
      if (isWindows(name)) await run("zip", ["-qX", `${archive}.zip`, ...namesIn(stage)], stage);
      else await run("tar", ["-czf", `${archive}.tar.gz`, "--owner=0", "--group=0", ...namesIn(stage)], stage);
    } finally {
      await Deno.remove(stage, { recursive: true });
    }
  };
  await pack("portable", writePortable);
  for (const target of targets) await pack(target, (stage) => build(target, stage));

  for (const name of ["install.sh", "install.ps1"]) {
    const installer = await Deno.readTextFile(join(ROOT, "scripts", name));
    await Deno.writeTextFile(join(folder, name), withRepository(installer, repository), { mode: 0o755 });
  }
  const sums = namesIn(folder).map((name) =>
    `${createHash("sha256").update(Deno.readFileSync(join(folder, name))).digest("hex")}  ${name}\n`
  );
  await Deno.writeTextFile(join(folder, "SHA256SUMS"), sums.join(""));
}

function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
}
