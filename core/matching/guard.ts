import { InputError } from "../base/error.ts";

/** How long work runs before the watchdog checks for slow matches. */
const SLICE_MS = 1500;
/** A match is slow when it takes longer than this, plus a microsecond for each character. */
const SLOW_MS = 50;
/** The processor time by which one pattern's slow matches may overrun, together. */
const RUNAWAY_MS = 1000;

/** The match in progress, by the name of its pattern or schema. */
let running: string | undefined;
let runningSince = 0;
let runningSize = 0;
let slowMatches: { name: string; time: number; allowed: number }[] = [];

/** Set while `mapGuarded` runs without the watchdog, which it does until the first match. */
let attempt: { hasMatch: boolean } | undefined;

/** Runs one match on `size` characters, so that `mapGuarded` can tell who is taking the time. */
export function watched<Input, Output>(
  name: string,
  size: number,
  match: (input: Input) => Output,
  input: Input,
): Output {
  if (attempt) {
    attempt.hasMatch = true;
    throw new Error("a match needs the watchdog");
  }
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
 * and started again, so `work` must have no effects. Compile patterns and schemas before the call. `placeOf`
 * names the item at which it ended.
 */
export function mapGuarded<Item, Output>(
  items: readonly Item[],
  work: (item: Item, index: number) => Output,
  placeOf?: (item: Item) => string,
): Output[] {
  const outputs: Output[] = [];
  const resume = (): void => {
    while (outputs.length < items.length) {
      const output = work(items[outputs.length], outputs.length);
      // The work may have caught what the match threw.
      if (attempt?.hasMatch) return;
      outputs.push(output);
    }
  };
  const outer = attempt;
  try {
    // The watchdog starts a thread, which costs more than most work, and only a match can run away.
    attempt = { hasMatch: false };
    try {
      resume();
    } catch (error) {
      if (!attempt.hasMatch) throw error;
    }
    attempt = undefined;
    if (outputs.length < items.length) runInSlices(resume, () => items.length - outputs.length);
  } catch (error) {
    if (!(error instanceof InputError) || !placeOf || outputs.length === items.length) throw error;
    throw new InputError(`${placeOf(items[outputs.length])}: ${error.message}`);
  } finally {
    attempt = outer;
  }
  return outputs;
}

function runInSlices(resume: () => void, remaining: () => number): void {
  // deno-lint-ignore no-process-global
  const { runInThisContext } = process.getBuiltinModule("node:vm");
  const spent = new Map<string, number>();
  for (let timeout = SLICE_MS; remaining() > 0;) {
    const before = remaining();
    const started = performance.now();
    const cpuBefore = cpuMs();
    slowMatches = [];
    try {
      // A script can reach only globals.
      Reflect.set(globalThis, "evalsmithGuarded", resume);
      runInThisContext("evalsmithGuarded()", { timeout });
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      chargeRunning();
      // Count only our CPU time, so that a busy machine is not taken for a slow pattern.
      const ourShare = Math.min(1, (cpuMs() - cpuBefore) / (performance.now() - started));
      for (const { name, time, allowed } of slowMatches) {
        spent.set(name, (spent.get(name) ?? 0) + Math.max(0, time * ourShare - allowed));
        if (spent.get(name)! > RUNAWAY_MS) throw runaway(name, "takes too long");
      }
      timeout = remaining() === before ? timeout * 2 : SLICE_MS;
    } finally {
      running = undefined;
      Reflect.deleteProperty(globalThis, "evalsmithGuarded");
    }
  }
}

function chargeRunning(): void {
  const now = performance.now();
  const time = now - runningSince;
  runningSince = now;
  const allowed = SLOW_MS + runningSize / 1000;
  if (running && time > allowed) slowMatches.push({ name: running, time, allowed });
}

export function cpuMs(): number {
  // deno-lint-ignore no-process-global
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function runaway(name: string, fault: string): InputError {
  return new InputError(
    `${name} ${fault} and was stopped as a runaway. Simplify it: avoid nested repeats such as (a+)+, and a leading .*`,
  );
}
