import { deno } from "./deno.ts";

const ENTRIES = { script: "main.tsx", viewer: "viewer/main.tsx" };

/** Bundles the scripts of a report and of the viewer, into git-ignored files that core/report/html.ts imports as text. */
export async function buildPage(): Promise<void> {
  await Promise.all(
    Object.entries(ENTRIES).map(([name, entry]) => {
      const output = `--output=core/report/page/${name}.generated.txt`;
      return deno(["bundle", "--quiet", "--minify", "--platform=browser", output, `core/report/page/${entry}`]);
    }),
  );
}
