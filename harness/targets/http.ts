import { InputError, quote } from "../../core/base/error.ts";
import { asText, isRecord } from "../../core/base/values.ts";
import { failureOf } from "../../core/llm/failure.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import { methodOf } from "../../core/suite/live/targets.ts";
import { type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import { type ReadResponse, Sender } from "../providers/sender.ts";
import { Outage } from "../run/outage.ts";
import type { Asking, LineService, Preparation } from "./answerer.ts";
import { lineIn, lineInStream } from "./reply.ts";
import { eventsIn } from "./stream.ts";
import { checkTemplate, fillText, fillValue, placeholdersIn } from "./template.ts";

export function httpService(target: TargetKinds["http"], { where, askings, session }: Preparation): LineService {
  // JSON that was written as text is filled in as JSON too, or a quote in an input would break out of it.
  const written = typeof target.http.body === "string" ? parsedReply(target.http.body) : target.http.body;
  if (written === undefined && target.http.body !== undefined) {
    throw new InputError(`${where}: the body is not JSON. Write it as in { query: "{{input}}" }.`);
  }
  // Variables first, so that an input which holds ${NAME} stays as it is.
  const { url, headers, body } = session.expand({ ...target.http, body: written }, where);
  checkTemplate([url, headers, body], askings, where);
  if (!session.context.onlyValidates || !url.includes("$")) checkUrl(url, askings, where);
  if (Object.values(headers).some((value) => /[^\t -~]/.test(fillText(value, { input: "" }, () => "")))) {
    throw new InputError(`${where}: a header has a character that HTTP cannot send. Retype it.`);
  }

  const header = (wanted: string): string | undefined =>
    Object.entries(headers).find(([name]) => name.toLowerCase() === wanted)?.[1];
  const type = header("content-type");
  const isForm = /form-urlencoded/i.test(type ?? "");
  if (body !== undefined && (/form-data/i.test(type ?? "") || (isForm && !isRecord(body)))) {
    throw new InputError(
      `${where}: a form is sent as application/x-www-form-urlencoded, from a body of fields. Use that.`,
    );
  }
  const encode = isForm ? formOf : JSON.stringify;
  const allHeaders = body === undefined || type !== undefined
    ? headers
    : { "content-type": "application/json", ...headers };
  const { request_timeout_s: timeoutSeconds, retries } = session.run;
  const { redact } = session.environment;
  // Checks see the reply as it came, and its secrets are removed afterwards.
  const sender = new Sender({ timeoutSeconds, retries, onlyIfUnsent: methodOf(target) !== "GET" }, (text) => text);
  const read: ReadResponse<OutputLine> = (response, text, chunks) => {
    const whole = textOf(response, text, header("accept") ?? "", redact);
    const events = eventsIn(response.headers.get("content-type") ?? "", chunks);
    return events ? lineInStream(events, target) : lineIn([whole], target, redact);
  };
  const beforeSend = (): void => {
    if (session.stop.reason) throw new Outage(session.stop.reason);
  };

  async function ask(asking: Asking): Promise<OutputLine> {
    const filled = Object.entries(allHeaders).map(([name, value]) => [name, fillText(value, asking, inHeader)]);
    const request = {
      url: new URL(fillText(url, asking, inUrl)),
      method: methodOf(target),
      headers: Object.fromEntries(filled),
      body: body === undefined ? undefined : encode(fillValue(body, asking)),
      isTimed: true,
    };
    const { value, seconds } = await sender.send(request, read, { signal: session.stop.signal, beforeSend });
    return { latency_s: seconds, ...value };
  }
  return { ask };
}

function textOf(response: Response, text: string, accepted: string, redact: Redact): string {
  if (!response.ok) throw failureOf(response, redact(text), parsedReply(redact(text)));
  const other = whyNoAnswer(response, text, accepted);
  if (other) throw new Outage(other);
  return stringIn(response, text) ?? text;
}

/** FastAPI and its like send a text as a JSON string, whose quotes are no part of the answer. */
function stringIn({ headers }: Response, text: string): string | undefined {
  if (!text.startsWith('"') || !/json/i.test(headers.get("content-type") ?? "")) return undefined;
  const value = parsedReply(text);
  return typeof value === "string" ? value : undefined;
}

const DOCUMENT = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)[\s>]/i;
const PAGE_ELEMENT = /<(?:html|head|body|title|meta|script|form)[\s>]/i;

/** A successful reply that is not the service's answer would pass every check for what must not be said. */
function whyNoAnswer({ status, headers }: Response, text: string, accepted: string): string | undefined {
  const type = headers.get("content-type") ?? "";
  // Flask and Express label any plain text as HTML, so the label alone shows nothing.
  const isPage = DOCUMENT.test(text) || /html/i.test(type) && /^\s*</.test(text) && PAGE_ELEMENT.test(text);
  if (isPage && !/html/i.test(accepted)) {
    const title = /<title>([^<]*)/i.exec(text)?.[1].trim();
    return `the reply is a web page${title ? ` (${quote(title)})` : ""}, such as a sign-in or error page. ` +
      "Check the URL and the key. If pages are the answers, send the header Accept: text/html";
  }
  return status === 202 ? "the reply is HTTP 202: the service took the request, and has not answered it" : undefined;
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
function checkUrl(url: string, askings: Preparation["askings"], where: string): void {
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
