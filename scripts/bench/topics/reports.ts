import { join } from "node:path";
import { launchChromium } from "../../chromium.ts";
import { ROOT } from "../../deno.ts";
import { type Bench, describe, EVALSMITH, measure, type Row } from "../measure.ts";
import { cachedInput } from "../peers.ts";
import { timePage } from "../reports/in_browser.ts";
import { generatedSuite, SUITE_KINDS } from "../reports/suites.ts";
import { jsonLines, madeUpRows } from "../reports/sweep_rows.ts";

const milliseconds = (seconds: number): string => `${Math.round(seconds * 1000)} ms`;

const evalsmith = (...args: string[]): ReturnType<typeof measure> =>
  measure({ name: "evalsmith", command: [...EVALSMITH, ...args], okCodes: [0, 1] });

export const bench: Bench = async function* () {
  const folder = await Deno.makeTempDir();
  try {
    yield* pages(join(folder, "page.html"));
    yield* formats(join(folder, "report.json"));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
};

async function* pages(page: string): AsyncIterable<Row> {
  await evalsmith("report", "--viewer", page);
  const { size } = await Deno.stat(page);
  yield { work: "The viewer, with its schemas", ours: `${Math.round(size / 1000)} kB` };

  const runs = await cachedInput("runs_10000.jsonl", (path) => Deno.writeTextFile(path, jsonLines(madeUpRows(2500))));
  const subjects = [
    { name: "a 10,000-row sweep", args: ["report", runs], searches: ["accountant", "no such text", "q24", "e"] },
    {
      name: "a 7,000-query suite with evidence",
      args: ["run", await generatedSuite("queries", 7000)],
      searches: ["q1", "x", "69", "q"],
    },
  ];
  await using browser = await launchChromium();
  for (const { name, args, searches } of subjects) {
    yield { work: `Making the page of ${name}`, ours: describe(await evalsmith(...args, "--report", page)) };
    const { usable, filter } = await timePage(browser, page, searches);
    yield { work: `Opening the page of ${name}`, ours: milliseconds(usable), target: "1.5 s", met: usable <= 1.5 };
    yield { work: `Filtering the page of ${name}`, ours: milliseconds(filter), target: "100 ms", met: filter <= 0.1 };
  }
}

async function* formats(file: string): AsyncIterable<Row> {
  const script = join(ROOT, "scripts", "bench", "reports", "time_formats.ts");
  for (const kind of SUITE_KINDS) {
    const suite = await generatedSuite(kind, 100_000);
    const { stdout } = await measure({
      name: kind,
      command: [Deno.execPath(), "run", "--allow-all", script, suite, file],
    });
    const { scoring, ...times }: Record<string, number> = JSON.parse(stdout);
    for (const [format, seconds] of Object.entries(times)) {
      yield {
        work: `Format ${format}, 100,000 ${kind}`,
        ours: milliseconds(seconds),
        peer: `the scoring: ${milliseconds(scoring)}`,
        target: "less than the scoring, or 1 s",
        met: seconds < Math.max(scoring, 1),
      };
    }
    await evalsmith("run", suite, "--report", file);
    yield {
      work: `evalsmith report on the stored result of 100,000 ${kind}`,
      ours: describe(await evalsmith("report", file)),
    };
  }
}
