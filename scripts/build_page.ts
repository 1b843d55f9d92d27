import { deno } from "./deno.ts";

/** Bundles the page's script for the browser, into the git-ignored file that core/report/html.ts imports as text. */
export function buildPage(): Promise<void> {
  const output = "core/report/page/script.generated.txt";
  return deno([
    "bundle",
    "--quiet",
    "--minify",
    "--platform=browser",
    `--output=${output}`,
    "core/report/page/main.tsx",
  ]);
}
