import * as z from "zod";
import { InputError } from "../../../core/base/error.ts";
import { withoutNoise } from "../../../core/stats/basics.ts";
import { networkFetch, networkReason, publicUrl } from "../../providers/network.ts";
import { priceField } from "./prices.ts";

const TIMEOUT_MS = 60_000;

export interface ListedModel {
  id: string;
  name: string;
  context: number | null;
  in_per_M: number | null;
  out_per_M: number | null;
  cache_read_per_M?: number;
  cache_write_per_M?: number;
}

const perMillion = priceField.transform((price) => price && withoutNoise(price * 1e6)).catch(null);

const modelList = z.object({
  data: z.array(z.object({
    id: z.string().min(1),
    name: z.string().nullable().catch(null),
    context_length: z.number().nullable().catch(null),
    pricing: z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: perMillion.optional(),
      input_cache_write: perMillion.optional(),
    }).catch({ prompt: null, completion: null }),
    supported_parameters: z.array(z.string()).catch([]),
  })),
});

/** The tool-capable models of a list in OpenRouter's form, cheapest first and unknown prices last. */
export async function fetchPriceList(url: string): Promise<ListedModel[]> {
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    throw new InputError("--url must be an http:// or https:// URL.");
  }
  const refusal = (reason: string): InputError =>
    new InputError(`${publicUrl(url)}: ${reason}. Nothing was written. Check --url and the network.`);
  let response: Response;
  let text: string;
  try {
    response = await networkFetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
  } catch (error) {
    throw refusal(networkReason(error));
  }
  if (!response.ok) throw refusal(`HTTP ${response.status}`);
  let list: z.output<typeof modelList>;
  try {
    list = modelList.parse(JSON.parse(text));
  } catch {
    throw refusal("the reply is not a list of models");
  }
  const capable = list.data.filter((model) => model.supported_parameters.includes("tools"));
  if (capable.length === 0) throw refusal("no model in the list supports tools");
  const total = ({ in_per_M, out_per_M }: ListedModel): number => (in_per_M ?? Infinity) + (out_per_M ?? Infinity);
  return [...new Map(capable.map((model) => [model.id, model])).values()]
    .map(({ id, name, context_length: context, pricing }) => ({
      id,
      name: name ?? id,
      context,
      in_per_M: pricing.prompt,
      out_per_M: pricing.completion,
      cache_read_per_M: pricing.input_cache_read ?? undefined,
      cache_write_per_M: pricing.input_cache_write ?? undefined,
    }))
    .sort((a, b) => total(a) - total(b) || (a.id < b.id ? -1 : 1));
}
