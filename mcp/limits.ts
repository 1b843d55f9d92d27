/** docs/mcp.md states these for users. */
export const MCP_LIMITS = {
  /** One HTTP body, or one line of stdin. */
  messageBytes: 8 * 1024 * 1024,
  bodySeconds: 30,
  /** Running and waiting together. */
  callsInFlight: 128,
  workers: 8,
  /** Queries x resamples x pairs of configs, in one comparison. */
  resampledScores: 1e10,
  /** Clients refuse results above 25,000 tokens, and JSON full of numbers has about two bytes to a token. */
  resultBytes: 40_000,
} as const;
