// Usage: time_formats.ts SUITE FILE. Prints the seconds that scoring takes, and then writing each format to FILE.
import { pathSource } from "../../../core/input/source.ts";
import { FORMAT_NAMES, renderInPieces } from "../../../core/report/formats.ts";
import { writeAtomically } from "../../../core/report/write.ts";
import { suiteReport } from "../../../core/suite/report.ts";
import { loadSuite } from "../../../core/suite/suite.ts";
import { runSuite } from "../../../harness/suite/run.ts";

const [suite, file] = Deno.args;
const seconds: Record<string, number> = {};

async function timed<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
  const started = performance.now();
  const value = await work();
  seconds[name] = (performance.now() - started) / 1000;
  return value;
}

const report = suiteReport(await timed("scoring", async () => runSuite(await loadSuite(pathSource(suite)), {})));
for (const format of FORMAT_NAMES) await timed(format, () => writeAtomically(file, renderInPieces(report, format)));
console.log(JSON.stringify(seconds));
