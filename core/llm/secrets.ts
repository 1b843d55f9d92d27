import { unescape } from "node:querystring";
import { withoutOptionalEscapes } from "../base/text.ts";

export type Redact = (text: string) => string;

export const REDACTED = "[redacted]";

/** A stand-in for a key, such as "ollama" or "anything". Replacing one in an answer would change what is judged. */
const PLACEHOLDER = /^(?:.{1,7}|[a-z]{8,12})$/s;

/** Replaces each secret, as written and as it looks inside a JSON string or a URL. */
export function redactor(secrets: readonly (string | undefined)[], spared = PLACEHOLDER): Redact {
  const spellings = secrets.flatMap((secret) =>
    secret && !spared.test(secret)
      ? [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]
      : []
  );
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  const replace: Redact = (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return (text) => {
    const redacted = replace(text);
    if (longestFirst.length === 0 || !/\\[/u]/.test(redacted)) return redacted;
    const plain = withoutOptionalEscapes(redacted);
    return longestFirst.some((secret) => plain.includes(secret)) ? replace(plain) : redacted;
  };
}

/** Bounded, so that the search stays linear. A port before a separator, as in a CSV row, is not a password. */
const URL_PASSWORD = /(:\/\/[^\s/:"<>]{0,256}:)(?!\d{1,5}[,;|)'\\?#])([^\s/"<>]{1,512})@/g;

/** The passwords of the URLs in `text`, as written and decoded. */
export function urlPasswordsIn(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(([, , password]) => [password, unescape(password)]);
}

export function withoutUrlPasswords(text: string): string {
  return text.replace(URL_PASSWORD, `$1${REDACTED}@`);
}
