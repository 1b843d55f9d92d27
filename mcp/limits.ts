/** docs/mcp.md states these for users. */
export const MCP_LIMITS = {
  /** One HTTP body, or one line of stdin. */
  messageBytes: 8 * 1024 * 1024,
  bodySeconds: 30,
  /** How long a stopping server waits for its connections to close, once every call is answered. */
  stopGraceSeconds: 1,
  /** Between progress notifications, for a client that asks for them. */
  progressSeconds: 1,
  /** Running and waiting together. */
  callsInFlight: 128,
  workers: 8,
  /** The default for EVALSMITH_CALL_TIMEOUT. */
  callSeconds: 300,
  /** Queries x resamples x pairs of configs, in one comparison. */
  resampledScores: 1e10,
  /** Clients refuse results above 25,000 tokens, and JSON full of numbers has about two bytes to a token. */
  resultBytes: 40_000,
  /** How long calls may go on after stdin has closed, when nobody may be left to read their answers. */
  stdioDrainSeconds: 10,
} as const;
