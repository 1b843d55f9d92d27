// Takes the pictures in docs/images again: of the example suite made worse than its baseline, and of a made-up sweep.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { EVALSMITH } from "./bench/measure.ts";
import { jsonLines, madeUpRows } from "./bench/reports/sweep_rows.ts";
import { launchChromium } from "./chromium.ts";
import { ROOT } from "./deno.ts";

const WIDTH = 1160;

const folder = await Deno.makeTempDir();
const browser = await launchChromium();
try {
  const suite = join(folder, "evalsmith.yaml");
  const runs = join(folder, "runs.jsonl");
  const main = join(folder, "main.json");
  const example = (await Deno.readTextFile(join(ROOT, "examples", "evalsmith.yaml")))
    .replace(/\b(?:rag|agent|prompts)\/[\w.-]+/g, (path) => JSON.stringify(join(ROOT, "examples", path)));
  await Deno.writeTextFile(suite, example);
  await run(["run", suite, "--report", main]);
  await Deno.writeTextFile(
    suite,
    example.replace("candidate.json", "candidate-regressed.json").replace("hybrid.json", "bm25.json"),
  );
  await Deno.writeTextFile(runs, jsonLines(madeUpRows(48)));
  await photograph(["run", suite, "--baseline", main, "--fail-on-drop", "recall@5=0.02"], {
    "suite.png": ["header", ".grid tbody tr:nth-child(3)"],
    "prompts.png": ["dialog", "dialog"],
  });
  await photograph(["report", runs], { "sweep.png": ["header", ".grid tbody tr:nth-child(4)"] });
} finally {
  await browser.close();
  await Deno.remove(folder, { recursive: true });
}

async function run(args: string[]): Promise<void> {
  const [program, ...leading] = EVALSMITH;
  const command = new Deno.Command(program, { args: [...leading, ...args], stdout: "null" });
  if ((await command.spawn().status).code > 1) throw new Error(`evalsmith ${args[0]} failed`);
}

/** Each picture runs from the top of one element to the bottom of another. */
async function photograph(args: string[], pictures: Record<string, [from: string, to: string]>): Promise<void> {
  const file = join(folder, "page.html");
  await run([...args, "--report", file]);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 }, colorScheme: "light" });
  await page.goto(pathToFileURL(file).href);
  for (const [name, ends] of Object.entries(pictures)) {
    if (ends[0] === "dialog") await page.locator(".worst").last().locator("a").first().click();
    await page.locator(ends[1]).first().waitFor();
    const [from, to] = await Promise.all(ends.map((selector) => page.locator(selector).first().boundingBox()));
    const y = from!.y - 24;
    const clip = { x: 0, y, width: WIDTH, height: to!.y + to!.height + (ends[0] === "dialog" ? 24 : 0) - y };
    await page.screenshot({ path: join(ROOT, "docs", "images", name), clip, fullPage: true });
    console.log(`docs/images/${name}`);
  }
}
