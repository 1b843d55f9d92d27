import * as z from "zod";
import { InputError } from "../../../core/base/error.ts";
import { parsedOrNothing } from "../../../core/base/values.ts";
import { isHttpUrl, NOT_A_URL } from "../../../core/llm/settings.ts";
import { withoutNoise } from "../../../core/stats/basics.ts";
import { fieldsOf } from "../../../core/trials/traces/fields.ts";
import { networkFetch, networkReason, publicUrl } from "../../providers/network.ts";
import { priceField } from "./prices.ts";

const TIMEOUT_MS = 60_000;

const perMillion = priceField.transform((price) => price && withoutNoise(price * 1e6)).catch(null);
const listedModel = z.object({
  id: z.string().min(1),
  name: z.string().nullable().catch(null),
  context_length: z.number().nullable().catch(null),
  pricing: z.record(z.string(), perMillion).catch({}),
  supported_parameters: z.array(z.string()).catch([]),
});

/** The tool-capable models of a list in OpenRouter's form, as a pricing file: cheapest first and unknown prices last. */
export async function fetchPriceList(url: string): Promise<object[]> {
  if (!isHttpUrl(url)) throw new InputError(`--url ${NOT_A_URL}`);
  const refuse = (reason: unknown): never => {
    throw new InputError(
      `${publicUrl(url)}: ${networkReason(reason)}. Nothing was written. Check --url and the network.`,
    );
  };
  const response = await networkFetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(refuse);
  const body = parsedOrNothing(await response.text().catch(refuse));
  if (!response.ok) refuse(`HTTP ${response.status}`);
  const models = z.array(listedModel).safeParse(fieldsOf(body).data).data ??
    refuse("the reply is not a list of models");
  const capable = models.filter((model) => model.supported_parameters.includes("tools"));
  if (capable.length === 0) refuse("no model in the list supports tools");
  const total = ({ pricing }: typeof capable[number]): number =>
    (pricing.prompt ?? Infinity) + (pricing.completion ?? Infinity);
  return [...new Map(capable.map((model) => [model.id, model])).values()]
    .sort((a, b) => total(a) - total(b) || (a.id < b.id ? -1 : 1))
    .map(({ id, name, context_length: context, pricing }) => ({
      id,
      name: name ?? id,
      context,
      in_per_M: pricing.prompt ?? null,
      out_per_M: pricing.completion ?? null,
      cache_read_per_M: pricing.input_cache_read ?? undefined,
      cache_write_per_M: pricing.input_cache_write ?? undefined,
    }));
}
