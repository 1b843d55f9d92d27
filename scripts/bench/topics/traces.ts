import { traceExport } from "../agent/export.ts";
import { type Bench, type Contender, describe, EVALSMITH, race } from "../measure.ts";

async function checking(count: number): Promise<Contender> {
  const { cases, traces } = await traceExport(count);
  return { name: "evalsmith", command: [...EVALSMITH, "agent", "--cases", cases, "--traces", traces] };
}

/** Twice the traces cost twice as much if growth is linear, and four times if it is quadratic. */
export const bench: Bench = async function* () {
  const [half, whole] = await race([await checking(5000), await checking(10_000)]);
  const ratio = whole!.cpuSeconds / half!.cpuSeconds;
  yield {
    work: "10,000 traces in one export",
    ours: describe(whole!),
    peer: `5,000 traces: ${describe(half!)}`,
    ratio: `${ratio.toFixed(1)}x the CPU time`,
    target: "under 2.5x, 512 MiB",
    met: ratio < 2.5 && whole!.peakMiB < 512,
  };
};
