import { isRecord, mapTexts, parsedOrNothing } from "../../core/base/values.ts";
import { VERSION } from "../../core/base/version.ts";
import { type Redact, redactor } from "../../core/llm/secrets.ts";
import type { Provider } from "../../core/llm/settings.ts";
import type { ChatRequest, Completion, Control } from "../../core/llm/types.ts";
import type { Fields } from "../../core/trials/traces/fields.ts";
import { errorIn, failureOf } from "./failure.ts";
import { publicUrl } from "./network.ts";
import { Sender, type SenderSettings, type Timed } from "./sender.ts";

/** A provider with its variables filled in. */
interface EndpointSettings extends Partial<Provider>, SenderSettings {
  base_url: string;
  apiKey?: string;
  /** Further values that must never appear in a message. */
  secrets?: readonly string[];
}

/** A request in one API's form. `decode` gives nothing for a reply that holds no completion, which is then retried. */
export interface ApiRequest<Value> {
  path: string;
  body: Fields;
  headers?: Record<string, string>;
  decode(reply: Fields, publicUrl: string): Value | undefined;
}

/** Asks a model in one API's form. The `params` of the request are the user's own fields, which win. */
export type Dialect = (
  request: ChatRequest & { id: string; params: Fields },
  post: <Value>(request: ApiRequest<Value>) => Promise<Value>,
) => Promise<Completion>;

/** One provider. Its models share its concurrency, its rate limit and its account. */
export class Endpoint {
  readonly #headers: Record<string, string> = {
    "content-type": "application/json",
    "user-agent": `evalsmith/${VERSION}`,
  };
  readonly #redact: Redact;
  readonly #sender: Sender;
  readonly #addresses = new Map<string, { url: URL; shown: string }>();

  constructor(private readonly settings: EndpointSettings) {
    const { api, apiKey, extra_headers = {}, secrets = [] } = settings;
    const keyHeader = settings.auth_header?.toLowerCase() ?? (api === "anthropic" ? "x-api-key" : "authorization");
    const scheme = settings.auth_scheme ?? (keyHeader === "authorization" ? "Bearer" : "");
    for (const [name, value] of Object.entries(extra_headers)) this.#headers[name.toLowerCase()] = value;
    if (apiKey) this.#headers[keyHeader] = `${scheme} ${apiKey}`.trim();
    this.#redact = redactor([apiKey, ...secrets]);
    this.#sender = new Sender(settings, this.#redact);
  }

  /** Throws `LlmError`, or what stopped it in `control`. */
  post<Value>(model: string, request: ApiRequest<Value>, control: Control): Promise<Timed<Value>> {
    const { base_url, query = {}, apiKey } = this.settings;
    const { url, shown } = this.#addresses.getOrInsertComputed(request.path, (path) => {
      const url = new URL(base_url);
      url.pathname = url.pathname.replace(/\/*$/, path);
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      return { url, shown: this.#redact(publicUrl(url.href)) };
    });
    const read = (response: Response, text: string): Value => {
      const reply = parsedOrNothing(text);
      const value = response.ok && isRecord(reply) && !errorIn(reply) ? request.decode(reply, shown) : undefined;
      if (value !== undefined) return value;
      // Nothing judges a message, so here even a key that is an ordinary word can go.
      throw failureOf(response, text, redactor([apiKey], /^.{1,3}$/));
    };
    const headers = { ...request.headers, ...this.#headers };
    const body = wellFormedJson(request.body);
    return this.#sender.send({ url, method: "POST", headers, body, group: model }, read, control);
  }
}

/** Endpoints reject half a surrogate pair, which `JSON.stringify` writes as an escape. */
function wellFormedJson(body: unknown): string {
  const json = JSON.stringify(body);
  return json.includes("\\ud") ? JSON.stringify(mapTexts(body, (text) => text.toWellFormed())) : json;
}
