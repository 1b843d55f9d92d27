import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import type { OutputLine } from "../../core/trials/output_line.ts";
import { Outage } from "../run/stop.ts";
import { McpSession } from "../servers/mcp_session.ts";
import { inFolder } from "../servers/settings.ts";
import { type Answerer, type Asking, oneByOne, type Preparation } from "./answerer.ts";
import { lineIn } from "./reply.ts";
import { checkTemplate, fillValue } from "./template.ts";

export function toolAnswerer(target: TargetKinds["tool"], { where, askings, session }: Preparation): Answerer {
  const { args } = session.expand({ mcp: target.mcp, args: target.args }, where);
  checkTemplate(args, askings, where);
  let server: McpSession | undefined;
  let starting: Promise<void> | undefined;

  async function start(): Promise<void> {
    // The client fills in the variables itself, and names the server as it was written.
    server = new McpSession(inFolder(target.mcp, session.folder), session);
    await server.start().catch((error) => {
      throw error instanceof InputError ? new Outage(error.message) : error;
    });
    const tools = [...(await server.tools()).keys()];
    if (tools.includes(target.tool)) return;
    throw new InputError(`${where}: ${server.name} has no tool ${quote(target.tool)}. ${suggest(target.tool, tools)}`);
  }

  async function ask(asking: Asking): Promise<OutputLine> {
    starting ??= start();
    await starting;
    const result = await server!.call(target.tool, fillValue(args, asking) as Record<string, unknown>);
    if (result.isError) throw new Outage(`the tool ${target.tool} failed: ${result.text}`);
    const texts = [result.isBlank ? "" : result.raw, result.structured].filter((text) => text !== undefined);
    const blocks = target.pick === undefined ? result.blocks : undefined;
    return { latency_s: result.seconds, blocks, ...lineIn(texts, target, session.environment.redact) };
  }
  return { ...oneByOne(ask, session), close: async () => await server?.close() };
}
