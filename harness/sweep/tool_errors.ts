/** How the MCP SDKs refuse arguments that do not fit a tool's schema. */
const REFUSED_ARGUMENTS = /-32602|validation errors?\b|invalid (?:arguments?|param|input)/i;

const SERVER_TROUBLE = new RegExp(
  [
    /\bE(?:CONN\w+|NOTFOUND|AI_AGAIN|PIPE|TIMEDOUT|NOSPC|\w+UNREACH)\b/,
    /\b(?:HTTP|status|code)\W{0,3}(?:401|429|5\d\d)\b/,
    /connect|timed? ?out|unavailable|unreachable|fetch failed|internal (?:server )?error|bad gateway|\bis down\b/,
    /back ?end|upstream|database|rate limit|too many|quota|unauthori[sz]ed|api key|credential|token (?:has )?expired/,
  ].map(({ source }) => source).join("|"),
  "i",
);

const CALLERS_MISTAKE = new RegExp(
  [
    /\bE(?:NOENT|EXIST|ISDIR|NOTDIR)\b|not found|no such|(?:not|n't|already) exists?|\bno \w+ (?:has|with|matches)/,
    /invalid|unknown (?!error)|missing|required|must |expected |out of range|malformed|syntax|bad (?:arg|req)/,
    /not allowed|access denied/,
  ].map(({ source }) => source).join("|"),
  "i",
);

export function refusesArguments(error: string): boolean {
  return REFUSED_ARGUMENTS.test(error);
}

/**
 * MCP has one flag for every failure of a tool, so only the wording tells whose it is. An error that blames nothing in
 * the call counts as the server's: a needless stop can be resumed, and a scored outage goes unnoticed.
 */
export function isServersFault(error: string, args: Record<string, unknown>): boolean {
  if (refusesArguments(error)) return false;
  // The model's own words, such as a search for "database", say nothing about the server.
  const given = Object.values(args).filter((value) => typeof value === "string" && value.length >= 3) as string[];
  const own = given.reduce((text, value) => text.replaceAll(value, " "), error);
  return SERVER_TROUBLE.test(own) || !CALLERS_MISTAKE.test(own);
}
