import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** The recommended packages include printing and network discovery services. */
const APT_INSTALL =
  "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends chromium";

/** Without these, Chromium calls its maker's services at every start. */
const OFFLINE_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--disable-gpu",
];

/** Starts a headless Chromium, for the tests, the benchmark and the pictures. */
export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return await chromium.launch({ executablePath: await ensureChromium(), args: OFFLINE_FLAGS });
}

/** The path of a Chromium, which is installed first if there is none. */
export async function ensureChromium(): Promise<string> {
  const found = await findChromium();
  if (found) return found;
  // Root gets the system's package, which brings the libraries it needs. Others get a download that needs no rights.
  const installers = [
    ...Deno.uid() === 0 && onPath("apt-get") ? [["sh", "-c", APT_INSTALL]] : [],
    [Deno.execPath(), "run", "--allow-all", "playwright-core", "install", "--no-shell", "chromium"],
  ];
  for (const [program, ...args] of installers) {
    console.error(`Installing Chromium: ${program} ${args.join(" ")}`);
    await new Deno.Command(program, { args }).spawn().status;
    const installed = await findChromium();
    if (installed) return installed;
  }
  throw new Error("Could not install Chromium. Install Chromium or Chrome, and set EVALSMITH_CHROMIUM to its path.");
}

async function findChromium(): Promise<string | undefined> {
  const chosen = Deno.env.get("EVALSMITH_CHROMIUM") || NAMES.map(onPath).find((path) => path && starts(path));
  if (chosen) return chosen;
  const downloaded = (await import("playwright-core")).chromium.executablePath();
  return existsSync(downloaded) ? downloaded : undefined;
}

function onPath(program: string): string | undefined {
  return Deno.env.get("PATH")?.split(delimiter).map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** Ubuntu's package is a script that only tells you to install a snap. */
function starts(path: string): boolean {
  return new Deno.Command(path, { args: ["--version"] }).outputSync().success;
}
