// The SDK's stateless pattern: a new McpServer for each request, with the same tools, schemas and scoring as ours.
// @ts-types="@modelcontextprotocol/sdk/server/mcp"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
// @ts-types="@modelcontextprotocol/sdk/server/webStandardStreamableHttp"
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import * as z from "zod";
import { TOOLS } from "../../../mcp/tools/table.ts";

/** Calls the constructors that writing a schema out again would call, once for each distinct part. */
function rebuilt<Part>(part: Part, done: Map<unknown, unknown>): Part {
  if (Array.isArray(part)) return part.map((item) => rebuilt(item, done)) as Part;
  if (!(part instanceof z.ZodType)) return part;
  if (done.has(part)) return done.get(part) as Part;
  const each = (object: object): Record<string, unknown> =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, rebuilt(value, done)]));
  const definition = { ...each(part.def), ...part instanceof z.ZodObject && { shape: each(part.shape) } };
  done.set(part, part.clone(definition as never));
  return done.get(part) as Part;
}

const onListen = ({ port }: Deno.NetAddr): void =>
  console.error(JSON.stringify({ url: `http://127.0.0.1:${port}/mcp` }));

Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, async (request) => {
  const server = new McpServer({ name: "stock", version: "0" });
  const done = new Map();
  for (const { name, description, input, output, run } of TOOLS) {
    const config = { description, inputSchema: rebuilt(input, done), outputSchema: rebuilt(output, done) };
    server.registerTool(name, config, async (args) => {
      const structuredContent = { ...await run(args, Deno.cwd(), false) };
      return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
    });
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return await transport.handleRequest(request);
});
