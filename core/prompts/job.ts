import * as z from "zod";
import type { DataField } from "../input/fields.ts";
import type { Source } from "../input/source.ts";

export interface PromptsJob {
  golden: Source;
  baseline: Source;
  candidate: Source;
  judge: { enabled: boolean };
}

export function promptsSection(data: DataField): z.ZodType<PromptsJob> {
  const judge = z.strictObject({ enabled: z.boolean() }).prefault({ enabled: false });
  return z.strictObject({ golden: data, baseline: data, candidate: data, judge });
}
