import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { compile } from "./release/executable.ts";
import { writeWithDeno } from "./release/portable.ts";
import { run, script } from "./release/run.ts";

/** Each installation is built in a hidden folder of its own, so that the one in use is whole until the rename. */
const PREFIX = ".evalsmith-files-";

await script(async () => {
  const chosen = Deno.env.get("EVALSMITH_INSTALL_DIR") || join(homedir(), ".local", "bin");
  // `deno task` starts in the project's root. INIT_CWD is where the user typed it.
  const bin = resolve(Deno.env.get("INIT_CWD") ?? "", chosen);
  const files = join(bin, PREFIX + crypto.randomUUID().slice(0, 8));
  await Deno.mkdir(files, { recursive: true });
  let installed: string;
  try {
    const built = await compile(Deno.build.target, files).catch(() => {
      console.error("deno compile cannot run here. Installing the bundle with its own copy of Deno instead.");
      return writeWithDeno(files);
    });
    const version = (await run(built, ["--version"])).trim();
    installed = join(bin, basename(built));
    await Deno.rename(built, installed);
    console.log(`Installed evalsmith ${version} as ${installed}`);
  } catch (error) {
    await Deno.remove(files, { recursive: true });
    throw error;
  }

  for await (const { name } of Deno.readDir(bin)) {
    const path = join(bin, name);
    // On Windows an earlier .exe would run in place of a new .cmd.
    const isEarlier = name.startsWith(PREFIX) || /^evalsmith\.(exe|cmd)$/.test(name);
    if (isEarlier && path !== files && path !== installed) await Deno.remove(path, { recursive: true });
  }
  if ([...Deno.readDirSync(files)].length === 0) await Deno.remove(files);
  if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) console.log(`Add ${bin} to your PATH.`);
});
