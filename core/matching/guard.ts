import { InputError } from "../input/error.ts";

/** How long work runs before it is stopped and looked at. */
const SLICE_MS = 2000;
/** A match is slow when it takes longer than this, plus a microsecond for each character. */
const SLOW_MS = 50;
/** The processor time that one pattern's slow matches may take together. */
const RUNAWAY_MS = 1500;

/** The match in progress, and the time that slow ones took, by the name of their pattern or schema. */
let running: string | undefined;
let runningSince = 0;
let runningSize = 0;
const slowTime = new Map<string, number>();
let anyRisk = false;

/** Called when something that could run away is compiled. Until then `mapGuarded` spares itself loading `node:vm`. */
export function expectRisk(): void {
  anyRisk = true;
}

/** Runs one match on `size` characters, so that `mapGuarded` can tell who is taking the time. */
export function watched<Input, Output>(
  name: string,
  size: number,
  match: (input: Input) => Output,
  input: Input,
): Output {
  const outer = running;
  running = name;
  runningSize = size;
  runningSince = performance.now();
  try {
    return match(input);
  } catch (error) {
    throw error instanceof RangeError ? runaway(name, "runs out of stack") : error;
  } finally {
    chargeRunning();
    running = outer;
  }
}

/**
 * `items.map(work)`, except that a runaway regex ends it with an `InputError` within seconds. An item may be stopped
 * and started again, so `work` must have no effects. Compile patterns and schemas before the call.
 */
export async function mapGuarded<Item, Output>(
  items: readonly Item[],
  work: (item: Item, index: number) => Output,
): Promise<Output[]> {
  if (!anyRisk) return items.map(work);
  const { runInThisContext } = await import("node:vm");
  const outputs: Output[] = [];
  const resume = (): void => {
    while (outputs.length < items.length) outputs.push(work(items[outputs.length], outputs.length));
  };
  const spent = new Map<string, number>();
  for (let timeout = SLICE_MS; outputs.length < items.length;) {
    const doneBefore = outputs.length, started = performance.now(), cpuBefore = cpuMs();
    slowTime.clear();
    try {
      // A script can reach only globals.
      Reflect.set(globalThis, "evalsmithGuarded", resume);
      runInThisContext("evalsmithGuarded()", { timeout });
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      chargeRunning();
      // On a busy machine most of the time on the clock went to others.
      const ourShare = Math.min(1, (cpuMs() - cpuBefore) / (performance.now() - started));
      for (const [name, time] of slowTime) {
        spent.set(name, (spent.get(name) ?? 0) + time * ourShare);
        if (spent.get(name)! > RUNAWAY_MS) throw runaway(name, "takes too long");
      }
      timeout = outputs.length === doneBefore ? timeout * 2 : SLICE_MS;
    } finally {
      running = undefined;
      Reflect.deleteProperty(globalThis, "evalsmithGuarded");
    }
  }
  return outputs;
}

function chargeRunning(): void {
  const now = performance.now(), time = now - runningSince;
  runningSince = now;
  if (running && time > SLOW_MS + runningSize / 1000) slowTime.set(running, (slowTime.get(running) ?? 0) + time);
}

function cpuMs(): number {
  // deno-lint-ignore no-process-global
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function runaway(name: string, fault: string): InputError {
  return new InputError(
    `${name} ${fault} and was stopped as a runaway. Simplify it: avoid nested repeats such as (a+)+, and a leading .*`,
  );
}
