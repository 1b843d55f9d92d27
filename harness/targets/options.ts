import { InputError } from "../../core/base/error.ts";

/** What only the person who starts a run may decide, and never a suite file. */
export interface LiveOptions {
  live?: boolean;
  reuse?: boolean;
  recording?: string;
  maxCost?: number;
  pricing?: string;
  concurrency?: number;
  save?: string;
}

export function checkOptions({ live, reuse, maxCost, concurrency }: LiveOptions): void {
  if (reuse && !live) {
    throw new InputError("--reuse asks for the replies that are missing, which needs --live. Add it, or drop both.");
  }
  if (maxCost !== undefined && !(maxCost > 0 && Number.isFinite(maxCost))) {
    throw new InputError("--max-cost must be a number of dollars above 0.");
  }
  if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 1000)) {
    throw new InputError("--concurrency must be a whole number from 1 to 1000.");
  }
}
