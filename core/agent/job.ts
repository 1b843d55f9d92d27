import * as z from "zod";
import type { DataField } from "../input/fields.ts";
import type { Source } from "../input/source.ts";

export interface AgentJob {
  trace: Source;
  expected: Source;
}

export function agentSection(data: DataField): z.ZodType<AgentJob> {
  return z.strictObject({ trace: data, expected: data });
}
