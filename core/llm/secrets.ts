/** Shorter keys are placeholders, such as "ollama", and replacing them would damage ordinary text. */
const SHORTEST_SECRET = 8;

export type Redact = (text: string) => string;

/** Replaces each secret, as written and as it looks inside a JSON string or a URL. */
export function redactor(secrets: readonly (string | undefined)[]): Redact {
  const spellings = secrets.flatMap((secret) =>
    secret && secret.length >= SHORTEST_SECRET
      ? [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]
      : []
  );
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
