const METRIC_WORDS: Record<string, string> = {
  pass_rate: "pass rate",
  tool_use_rate: "tool use rate",
  tool_success_rate: "tool success rate",
  context_recall: "context recall",
  tool_pass_rate: "tool-call pass rate",
  prompt_pass_rate: "prompt pass rate",
  tool_calls: "tool-call score",
};

const METRIC_KEYS = new RegExp(`(?<![\\w"./-])(?:${Object.keys(METRIC_WORDS).join("|")})(?![\\w"/-])`, "g");

/** The terminal spells a metric as a gate must. The page is also for readers who write no gates. */
export function inWords(text: string): string {
  return text.replace(METRIC_KEYS, (key) => METRIC_WORDS[key]);
}

export function capitalised(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}

export function wholeNumber(value: number): string {
  return Math.round(value).toLocaleString("en");
}

/** For a list that may have been cut short. */
export function shownHint(shown: number, total: number): string | undefined {
  return total > shown ? `only ${wholeNumber(shown)} of ${wholeNumber(total)} are here` : undefined;
}
