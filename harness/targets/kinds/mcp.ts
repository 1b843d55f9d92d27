import { resolve } from "node:path";
import { InputError, quote } from "../../../core/base/error.ts";
import { suggest } from "../../../core/base/suggest.ts";
import type { TargetKinds } from "../../../core/suite/live/target_schema.ts";
import { asFailure, Outage } from "../../control/outage.ts";
import { McpSession } from "../../servers/mcp_session.ts";
import { errorIn, pickFrom } from "../reply.ts";
import { checkTemplate, fillValue } from "../template.ts";
import { eachCall } from "./each_call.ts";
import type { TargetKind } from "./kind.ts";

export const mcpTarget: TargetKind<TargetKinds["mcp"]> = (target, { where, questions, session }) => {
  const { mcp: { stdio, http }, args } = session.expand({ mcp: target.mcp, args: target.args }, where);
  checkTemplate(args, questions, where);
  // The client fills in the variables itself, and names the server as it was written.
  const cwd = resolve(session.folder, stdio?.cwd ?? ".");
  const address = http ? target.mcp : { stdio: { ...target.mcp.stdio!, cwd } };

  return async (calls) => {
    const { source, environment, stop, display, run } = session;
    const timeoutMs = run.request_timeout_s * 1000;
    const server = new McpSession(address, { source, environment, stop, display, timeoutMs });
    try {
      const tools = await toolsOf(server);
      if (typeof tools === "string") return calls.map(({ id }) => ({ id, error: tools }));
      if (!tools.includes(target.tool)) {
        throw new InputError(
          `${where}: ${server.name} has no tool ${quote(target.tool)}. ${suggest(target.tool, tools)}`,
        );
      }
      return await eachCall(calls, session, async ({ input }) => {
        const result = await server.call(target.tool, fillValue(args, input) as Record<string, unknown>);
        if (result.isError) throw new Outage(`the tool ${target.tool} failed: ${result.text}`);
        const texts = [result.isBlank ? "" : result.text, result.structured].filter((text) => text !== undefined);
        const error = texts.map(errorIn).find((error) => error !== undefined);
        if (error) throw new Outage(error);
        return { ...pickFrom(texts, target), seconds: result.seconds };
      });
    } finally {
      await server.close();
    }
  };
};

/** Starts the server, and gives the names of its tools, or why it is down. */
async function toolsOf(server: McpSession): Promise<string[] | string> {
  try {
    await server.start();
    return [...(await server.tools()).keys()];
  } catch (error) {
    return (error instanceof InputError ? error : asFailure(error)).message;
  }
}
