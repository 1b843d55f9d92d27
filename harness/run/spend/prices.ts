import { existsSync } from "node:fs";
import * as z from "zod";
import { DECIMAL } from "../../../core/base/text.ts";
import { isRecord } from "../../../core/base/values.ts";
import { partOf, readData } from "../../../core/input/data.ts";
import { idField, uniqueBy } from "../../../core/input/fields.ts";
import { pathSource } from "../../../core/input/source.ts";
import { validate } from "../../../core/input/validate.ts";
import type { Reply } from "../../../core/llm/types.ts";

export const DEFAULT_PRICING_FILE = "pricing.json";

/** Dollars for a million tokens, by model id. A model whose price varies or is unknown is absent. */
export type Prices = ReadonlyMap<string, { input: number; output: number; cacheRead?: number; cacheWrite?: number }>;

/** A price as a number or numeric text. OpenRouter writes -1 for one that varies. */
export const priceField = z.preprocess(
  (price) => typeof price === "string" && DECIMAL.test(price.trim()) ? Number(price) : price,
  z.number().nullable(),
).transform((price) => price === null || price < 0 ? null : price);

const rates = z.object({
  in_per_M: priceField,
  out_per_M: priceField,
  cache_read_per_M: priceField.optional(),
  cache_write_per_M: priceField.optional(),
});
const priceList = z.array(rates.extend({ id: idField })).superRefine(uniqueBy("id"));

/** Without a path, reads the default file if there is one. */
export async function loadPrices(path: string | undefined): Promise<Prices> {
  if (path === undefined && !existsSync(DEFAULT_PRICING_FILE)) return new Map();
  const data = await readData(pathSource(path ?? DEFAULT_PRICING_FILE));
  const entries = isRecord(data.value)
    ? Object.keys(data.value).map((id) => ({ id, ...validate(rates, partOf(data, [id])) }))
    : validate(priceList, data);
  return new Map(
    entries.flatMap(({ id, in_per_M: input, out_per_M: output, cache_read_per_M: read, cache_write_per_M: write }) => {
      const cache = {
        ...typeof read === "number" && { cacheRead: read },
        ...typeof write === "number" && { cacheWrite: write },
      };
      return input === null || output === null ? [] : [[id, { input, output, ...cache }]];
    }),
  );
}

/** What the provider says it charged, or else the price of the model that served the request. */
export function costOf({ usage, servedModel }: Reply, askedFor: string, prices: Prices): number | null {
  if (usage.costUsd !== null) return usage.costUsd;
  const served = servedModel ?? askedFor;
  // A dated snapshot, such as gpt-4o-2024-08-06, is the model that was asked for.
  const isSnapshot = served.replace(/-(?:\d{4}-\d\d-\d\d|\d{8})$/, "") === askedFor;
  const price = prices.get(served) ?? (isSnapshot ? prices.get(askedFor) : undefined);
  if (!price || usage.inTokens === null || usage.outTokens === null) return null;
  const { cacheRead = 0, cacheWrite = 0 } = usage;
  const plain = Math.max(0, usage.inTokens - cacheRead - cacheWrite);
  const cached = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (plain * price.input + cached + usage.outTokens * price.output) / 1e6;
}
