import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { ROOT } from "../deno.ts";
import denoLicense from "./deno_license.txt" with { type: "text" };
import { run } from "./run.ts";

/** Any other import counts as shipped, so that forgetting this list can only add a notice. */
const DEVELOPMENT_ONLY = ["axe-core", "fast-check", "playwright-core", "playwright-for-firefox", "yaml"];

const RUNTIME = `Deno ${Deno.version.deno} (MIT)

The executables embed the Deno runtime, which contains V8 (BSD-3-Clause) and Rust libraries under their own licences.
Its source, which names them all, is at https://github.com/denoland/deno/tree/v${Deno.version.deno}.

${denoLicense.trim()}`;

interface Package {
  name: string;
  version: string;
  dependencies: string[];
  localPath: string;
}

/** The licence of the runtime, of every library that ships, and of all that those depend on. */
export async function thirdPartyLicenses(): Promise<string> {
  await run(Deno.execPath(), ["install", "--quiet", "--frozen"], ROOT);
  const graph = await run(Deno.execPath(), ["info", "--json", "main.ts"], ROOT);
  const packages: Record<string, Package> = JSON.parse(graph).npmPackages;
  const direct = Object.entries(manifest.imports).filter(([name]) => !DEVELOPMENT_ONLY.includes(name))
    .map(([, specifier]) => specifier.replace("npm:", ""));
  // An id may go on, after the version, to name its peers.
  const shipped = new Set(
    Object.keys(packages).filter((id) => direct.includes(`${packages[id].name}@${packages[id].version}`)),
  );
  for (const id of shipped) for (const dependency of packages[id].dependencies) shipped.add(dependency);
  const notices = new Set([...shipped].sort().map((id) => noticeOf(packages[id])));
  return `${[RUNTIME, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function noticeOf({ name, version, localPath }: Package): string {
  const read = (file: string): string => Deno.readTextFileSync(join(localPath, file)).trim();
  const texts = [...Deno.readDirSync(localPath)]
    .filter((entry) => entry.isFile && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => entry.name).sort().map(read);
  const { license } = JSON.parse(read("package.json"));
  const title = `${name} ${version}${typeof license === "string" ? ` (${license})` : ""}`;
  return [title, ...texts.length > 0 ? texts : ["The package holds no licence file."]].join("\n\n");
}
