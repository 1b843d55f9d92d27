import type { RunContext } from "../input/context.ts";
import { InputError } from "../input/error.ts";
import type { AgentJob } from "./job.ts";
import type { ToolCallsResult } from "./result.ts";

export function evaluateAgent(_job: AgentJob, _context: RunContext): Promise<ToolCallsResult> {
  throw new InputError("the agent section is not built yet.");
}
