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

/** Dollars for a million tokens, by model id. A model whose price varies or is unknown is absent. */
export type Prices = ReadonlyMap<string, z.output<typeof rates>>;

const priceList = z.array(rates.extend({ id: idField })).superRefine(uniqueBy("id"));

/** Without a path, reads the default file if there is one. */
export async function loadPrices(path: string | undefined): Promise<Prices> {
  if (path === undefined && !existsSync(DEFAULT_PRICING_FILE)) return new Map();
  const data = await readData(pathSource(path ?? DEFAULT_PRICING_FILE));
  const entries = isRecord(data.value)
    ? Object.keys(data.value).map((id) => ({ id, ...validate(rates, partOf(data, [id])) }))
    : validate(priceList, data);
  const known = entries.filter(({ in_per_M, out_per_M }) => in_per_M !== null && out_per_M !== null);
  return new Map(known.map(({ id, ...price }) => [id, price]));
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
  const input = price.in_per_M!;
  const cached = cacheRead * (price.cache_read_per_M ?? input) + cacheWrite * (price.cache_write_per_M ?? input);
  return (plain * input + cached + usage.outTokens * price.out_per_M!) / 1e6;
}
