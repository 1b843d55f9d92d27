import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError, quote } from "../../core/base/error.ts";
import { asText, isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import { methodOf } from "../../core/suite/live/targets.ts";
import { type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import { failureOf } from "../providers/failure.ts";
import { Sender } from "../providers/sender.ts";
import { Outage } from "../run/stop.ts";
import { type Answerer, type Asking, oneByOne, type Preparation } from "./answerer.ts";
import { lineIn, lineInStream } from "./reply.ts";
import { eventsIn, type Piece } from "./stream.ts";
import { checkTemplate, fillText, fillValue, placeholdersIn } from "./template.ts";

export function httpAnswerer(target: TargetKinds["http"], { where, askings, session }: Preparation): Answerer {
  // JSON that was written as text is filled in as JSON too, or a quote in an input would break out of it.
  const written = typeof target.http.body === "string" ? parsedReply(target.http.body) : target.http.body;
  if (written === undefined && target.http.body !== undefined) {
    throw new InputError(`${where}: the body is not JSON. Write it as in { query: "{{input}}" }.`);
  }
  // Variables first, so that an input which holds ${NAME} stays as it is.
  const { url, headers, body } = session.expand({ ...target.http, body: written }, where);
  checkTemplate([url, headers, body], askings, where);
  if (!session.context.onlyValidates || !url.includes("$")) checkUrl(url, askings, where);
  if (Object.values(headers).some((value) => /[^\t -~]/.test(fillText(value, { id: "", input: "" }, () => "")))) {
    throw new InputError(`${where}: a header has a character that HTTP cannot send. Retype it.`);
  }

  const lowered = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  if (body !== undefined) lowered["content-type"] ??= "application/json";
  const { "content-type": type = "", accept = "" } = lowered;
  const isForm = /form-urlencoded/i.test(type);
  if (body !== undefined && (/form-data/i.test(type) || (isForm && !isRecord(body)))) {
    throw new InputError(
      `${where}: a form is sent as application/x-www-form-urlencoded, from a body of fields. Use that.`,
    );
  }
  const encode = isForm ? formOf : JSON.stringify;
  const { request_timeout_s, retries } = session.run;
  const { redact } = session.environment;
  // Checks see the reply as it came, and its secrets are removed afterwards.
  const sender = new Sender({ request_timeout_s, retries, onlyIfUnsent: methodOf(target) !== "GET" });
  const beforeSend = (): void => {
    if (session.stop.reason) throw new Outage(session.stop.reason);
  };

  async function ask(asking: Asking): Promise<OutputLine> {
    let received: Received = { chunks: [] };
    const filled = Object.entries(lowered).map(([name, value]) => [name, fillText(value, asking, inHeader)]);
    const request = {
      url: new URL(fillText(url, asking, inUrl)),
      method: methodOf(target),
      headers: Object.fromEntries(filled),
      body: body === undefined ? undefined : encode(fillValue(body, asking)),
      async readBody(response: Response, startedAt: number): Promise<string> {
        received = await receive(response, startedAt);
        return received.chunks.map(({ value }) => value).join("");
      },
    };
    const read = (response: Response, text: string): OutputLine => {
      if (!response.ok) throw failureOf(response, text, redact);
      const type = response.headers.get("content-type") ?? "";
      requireAnswer(response.status, type, text, accept);
      const events = eventsIn(response.headers, text, received.chunks, redact);
      if (events) return lineInStream(events, target);
      // FastAPI and its like send a text as a JSON string, whose quotes are no part of the answer.
      const unquoted = text.startsWith('"') && /json/i.test(type) && parsedOrNothing(text);
      return lineIn([typeof unquoted === "string" ? unquoted : text], target, redact);
    };
    const { value, seconds } = await sender.send(request, read, { signal: session.stop.signal, beforeSend });
    return { latency_s: received.doneAfter ?? seconds, ...value };
  }
  return oneByOne(ask, session);
}

interface Received {
  chunks: Piece<string>[];
  /** The seconds until `[DONE]`, if that ended it. */
  doneAfter?: number;
}

/** How long a stream may stay open and silent after `[DONE]`. */
const AFTER_DONE_MS = 1000;

async function receive(response: Response, startedAt: number): Promise<Received> {
  const received: Received = { chunks: [] };
  const reader = response.body?.getReader();
  const isEvents = /event-stream/i.test(response.headers.get("content-type") ?? "");
  let decoder: TextDecoder | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let tail = "";
  while (reader) {
    const { value: bytes } = await reader.read().finally(() => clearTimeout(timer));
    if (!bytes) break;
    decoder ??= decoderFor(response, bytes);
    const value = decoder.decode(bytes, { stream: true });
    const seconds = (performance.now() - startedAt) / 1000;
    received.chunks.push({ value, seconds });
    tail = (tail + value).slice(-32);
    received.doneAfter = isEvents && /[\r\n]data: ?\[DONE\]\s*$/.test(tail) ? seconds : undefined;
    if (received.doneAfter) timer = setTimeout(() => reader.cancel(), AFTER_DONE_MS);
  }
  return received;
}

/** A byte order mark beats the label. A label that is no encoding's, such as "binary", is read as UTF-8. */
function decoderFor({ headers }: Response, start: Uint8Array): TextDecoder {
  try {
    return new TextDecoder(
      getBOMEncoding(start) ?? /charset="?([^";,\s]+)/i.exec(headers.get("content-type") ?? "")?.[1],
    );
  } catch {
    return new TextDecoder();
  }
}

const DOCUMENT = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)[\s>]/i;
const PAGE_ELEMENT = /<(?:html|head|body|title|meta|script|form)[\s>]/i;

/** A successful reply that is not the service's answer would pass every check for what must not be said. */
function requireAnswer(status: number, type: string, text: string, accepted: string): void {
  if (status === 202) throw new Outage("the reply is HTTP 202: the service took the request, and has not answered it");
  // Flask and Express label any plain text as HTML, so the label alone shows nothing.
  const isPage = DOCUMENT.test(text) || /html/i.test(type) && /^\s*</.test(text) && PAGE_ELEMENT.test(text);
  if (!isPage || /html/i.test(accepted)) return;
  const title = /<title>([^<]*)/i.exec(text)?.[1].trim();
  throw new Outage(
    `the reply is a web page${title ? ` (${quote(title)})` : ""}, such as a sign-in or error page. ` +
      "Check the URL and the key. If pages are the answers, send the header Accept: text/html",
  );
}

function formOf(fields: unknown): string {
  return String(
    new URLSearchParams(Object.entries(fields as object).map(([name, value]) => [name, asText(value) ?? ""])),
  );
}

function inUrl(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

function inHeader(text: string): string {
  return text.replace(/[^ -~]+/g, inUrl);
}

/** An input must not choose where a request, and its keys, are sent. */
function checkUrl(url: string, askings: Asking[], where: string): void {
  const [, origin, path] = /^((?:\w+:\/\/)?[^/?#]*)([^?#]*)/.exec(url)!;
  if (placeholdersIn(origin).length > 0) {
    throw new InputError(`${where}: {{input}} cannot choose the host. Put it in the path, query, headers or body.`);
  }
  if (!isHttpUrl(origin)) throw new InputError(`${where}: with its variables filled in, the url ${NOT_A_URL}`);
  const steps = path.split("/").filter((step) => placeholdersIn(step).length > 0);
  const climbing = askings.find((asking) => steps.some((step) => /^\.\.?$/.test(fillText(step, asking, inUrl))));
  if (climbing) {
    throw new InputError(
      `${where}: the input of case ${quote(climbing.id)} is only dots, which a URL's path cannot hold. Use the query.`,
    );
  }
}
