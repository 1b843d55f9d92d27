import { isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { VERSION } from "../../core/base/version.ts";
import { errorIn, failureOf } from "../../core/llm/failure.ts";
import { redactor } from "../../core/llm/secrets.ts";
import type { Control } from "../../core/llm/types.ts";
import { type HttpRequest, Sender, type SenderSettings, type Timed } from "./sender.ts";

export interface EndpointSettings extends SenderSettings {
  /** A valid http or https URL. */
  baseUrl: string;
  apiKey?: string;
  /** Default: `Authorization`. */
  authHeader?: string;
  /** Default: `Bearer` in an `Authorization` header, and none in any other. */
  authScheme?: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  /** Further values that must never appear in a message. */
  secrets?: readonly string[];
}

/** One provider. Its models share its concurrency, its rate limit and its account. */
export class Endpoint {
  readonly #settings: EndpointSettings;
  readonly #headers: Record<string, string>;
  readonly #sender: Sender;

  constructor(settings: EndpointSettings) {
    const { apiKey, authHeader = "authorization", headers = {}, secrets = [] } = settings;
    const scheme = settings.authScheme ?? (authHeader.toLowerCase() === "authorization" ? "Bearer" : "");
    this.#settings = settings;
    this.#headers = Object.fromEntries([
      ["content-type", "application/json"],
      ["user-agent", `evalsmith/${VERSION}`],
      ...Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
      ...apiKey ? [[authHeader.toLowerCase(), `${scheme} ${apiKey.trim()}`.trim()]] : [],
    ]);
    this.#sender = new Sender(settings, redactor([apiKey?.trim(), ...secrets]));
  }

  /** Posts JSON until `decode` makes something of the reply. Throws `LlmError`, or what stopped it in `control`. */
  post<Value>(
    path: string,
    body: Record<string, unknown>,
    decode: (body: Record<string, unknown>) => Value | undefined,
    control: Control,
  ): Promise<Timed<Value>> {
    const url = new URL(this.#settings.baseUrl);
    url.pathname = url.pathname.replace(/\/*$/, path);
    return this.#send(
      { url, headers: this.#headers, body: wellFormedJson(body), group: String(body.model) },
      decode,
      control,
    );
  }

  /** Posts a request that a library has written and signed, and gives the reply's text. */
  forward(url: string, headers: HeadersInit | undefined, body: string, control: Control): Promise<Timed<string>> {
    const all = { ...this.#headers, ...Object.fromEntries(new Headers(headers)) };
    // An outage can come with HTTP 200, and must be retried before the library sees it.
    const decode = (reply: Record<string, unknown>, text: string): string | undefined =>
      reply.content ?? reply.output ? text : undefined;
    return this.#send({ url: new URL(url), headers: all, body }, decode, control);
  }

  #send<Value>(
    request: Omit<HttpRequest, "method">,
    decode: (body: Record<string, unknown>, text: string) => Value | undefined,
    control: Control,
  ): Promise<Timed<Value>> {
    const { query = {}, apiKey } = this.#settings;
    const { url } = request;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const read = (response: Response, text: string): Value => {
      const reply = parsedOrNothing(text);
      const value = response.ok && isRecord(reply) && !errorIn(reply) ? decode(reply, text) : undefined;
      if (value !== undefined) return value;
      const failure = failureOf(response, text, reply, url);
      // Nothing judges a message, so here even a key that is an ordinary word can go.
      failure.message = redactor([apiKey], /^.{1,3}$/)(failure.message);
      throw failure;
    };
    return this.#sender.send({ ...request, method: "POST" }, read, control);
  }
}

/** Endpoints reject half a surrogate pair, which `JSON.stringify` writes as an escape. */
function wellFormedJson(body: unknown): string {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(body, (_key, value) => typeof value === "string" ? value.toWellFormed() : value);
}
