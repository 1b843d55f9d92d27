import type { TargetKinds } from "../../../core/suite/live/target_schema.ts";
import type { TargetKind } from "./kind.ts";

/** Each is loaded on first use, so that a replay does not pay for the MCP client. */
export const TARGET_KINDS: { [Key in keyof TargetKinds]: () => Promise<TargetKind<TargetKinds[Key]>> } = {
  command: async () => (await import("./command.ts")).commandTarget,
  http: async () => (await import("./http.ts")).httpTarget,
  mcp: async () => (await import("./mcp.ts")).mcpTarget,
  model: async () => (await import("./model.ts")).modelTarget,
};
