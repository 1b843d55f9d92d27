import { homedir } from "node:os";
import { join } from "node:path";
import { BUNDLE_FLAGS } from "../../core/base/own_command.ts";
import { ROOT } from "../deno.ts";

/** Peers and generated inputs live here, outside the project. */
export const CACHE: string = Deno.env.get("EVALSMITH_BENCH_CACHE") ?? join(homedir(), ".cache", "evalsmith-bench");

export const ROUNDS: number = Number(Deno.env.get("EVALSMITH_BENCH_ROUNDS") ?? 3);
const bin = Deno.env.get("EVALSMITH_BIN") || join(ROOT, "dist", "main.js");

/** The command line that starts evalsmith. */
export const EVALSMITH: readonly string[] = bin.endsWith(".js")
  ? [Deno.execPath(), "run", ...BUNDLE_FLAGS, bin]
  : [bin];

export interface Contender {
  name: string;
  /** `undefined` for a peer that could not be installed. */
  command: readonly string[] | undefined;
  cwd?: string;
  env?: Record<string, string>;
  /** Exit codes that mean the work was done. Default: 0. */
  okCodes?: readonly number[];
}

export interface Measurement {
  name: string;
  seconds: number;
  cpuSeconds: number;
  peakMiB: number;
  stdout: string;
}

/** One line of the printed table. */
export interface Row {
  work: string;
  ours: string;
  peer?: string;
  ratio?: string;
  target?: string;
  /** `undefined` when there is no target or no peer to measure it against. */
  met?: boolean;
}

/** What each file in `topics/` exports as `bench`. */
export type Bench = () => AsyncIterable<Row>;

/** Times one whole process, with GNU time for its CPU time and peak memory. */
export async function measure({ name, command, cwd, env, okCodes = [0] }: Contender): Promise<Measurement> {
  const usageFile = await Deno.makeTempFile();
  const started = performance.now();
  const args = ["--format=%U %S %M", `--output=${usageFile}`, ...command!];
  const { code, stdout, stderr } = await new Deno.Command("time", { args, cwd, env }).output();
  const seconds = (performance.now() - started) / 1000;
  const [user, system, peakKiB] = (await Deno.readTextFile(usageFile)).trim().split("\n").at(-1)!.split(" ").map(
    Number,
  );
  await Deno.remove(usageFile);
  const decoder = new TextDecoder();
  if (!okCodes.includes(code)) throw new Error(`${name} exited with ${code}: ${decoder.decode(stderr).slice(-2000)}`);
  return { name, seconds, cpuSeconds: user + system, peakMiB: peakKiB / 1024, stdout: decoder.decode(stdout) };
}

/** Runs the contenders in turn for some rounds, and gives each one's median round with its highest peak memory. */
export async function race(contenders: readonly Contender[], rounds = ROUNDS): Promise<(Measurement | undefined)[]> {
  const taken = contenders.map((): Measurement[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      if (contender.command) taken[index].push(await measure(contender));
    }
  }
  return taken.map((all) => {
    const median = all.sort((a, b) => a.seconds - b.seconds)[all.length >> 1];
    return median && { ...median, peakMiB: Math.max(...all.map(({ peakMiB }) => peakMiB)) };
  });
}

export function describe({ seconds, peakMiB }: Measurement): string {
  return `${seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`}, ${Math.round(peakMiB)} MiB`;
}

/** The row for a goal of the form "so many times faster, in so much memory". */
export function speedRow(
  work: string,
  ours: Measurement,
  peer: Measurement | undefined,
  { times, maxMiB }: { times?: number; maxMiB?: number } = {},
): Row {
  const ratio = peer && peer.seconds / ours.seconds;
  const target = [times && `${times}x`, maxMiB && `${Math.round(maxMiB)} MiB`].filter(Boolean).join(", ");
  return {
    work,
    ours: describe(ours),
    peer: peer ? `${peer.name}: ${describe(peer)}` : "not measured",
    ratio: ratio ? `${ratio.toFixed(1)}x` : undefined,
    target,
    met: ratio && target ? ratio >= (times ?? 0) && ours.peakMiB <= (maxMiB ?? Infinity) : undefined,
  };
}
