import type { RunContext } from "../input/context.ts";
import { InputError } from "../input/error.ts";
import type { PromptsJob } from "./job.ts";
import type { RegressionResult } from "./result.ts";

export function evaluatePrompts(_job: PromptsJob, _context: RunContext): Promise<RegressionResult> {
  throw new InputError("the prompts section is not built yet.");
}
