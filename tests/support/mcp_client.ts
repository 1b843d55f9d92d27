import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { EVALSMITH, spawnEvalsmith } from "./cli.ts";

export const POST_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export const toolCall = (name, args, id = 1) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args },
});

/** The SDK's client on a server of its own, for `await using`. */
export function stdioClient({ cwd, env, flags = [] } = {}) {
  const [command, ...args] = [...EVALSMITH, "mcp", ...flags];
  const usual = { LOG_LEVEL: "silent", EVALSMITH_JUDGE_CONTROLS: Deno.env.get("EVALSMITH_JUDGE_CONTROLS") ?? "" };
  return connect(new StdioClientTransport({ command, args, cwd, env: { ...usual, ...env } }));
}

export function httpClient(url, headers = {}) {
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
}

async function connect(transport) {
  const client = new Client({ name: "test", version: "0" });
  await client.connect(transport);
  // From here on the client holds each result to its tool's output schema.
  const { tools } = await client.listTools();
  return {
    client,
    tools,
    /** A tool's result, which must have come both as structured content and as text. */
    async call(name, args = {}) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
      assert.ok(!isError, content[0].text);
      assert.deepEqual(JSON.parse(content[0].text), structuredContent);
      return structuredContent;
    },
    /** The text of the tool error that a call must give. */
    async error(name, args) {
      const { isError, content } = await client.callTool({ name, arguments: args });
      assert.equal(isError, true, content[0].text);
      return content[0].text;
    },
    example: async (name) => (await client.readResource({ uri: `evalsmith://examples/${name}` })).contents[0].text,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** A server on a free loopback port, for `await using`. */
export async function httpServer({ cwd, env, args = ["--http"] } = {}) {
  const child = spawnEvalsmith(["mcp", ...args], { cwd, stdout: "null", env: { EVALSMITH_HTTP_PORT: "0", ...env } });
  const log = [];
  const lines = createInterface({ input: Readable.fromWeb(child.stderr) }).on("line", (line) => log.push(line));
  const closed = new Promise((resolve) => lines.on("close", resolve));
  const logged = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const line = log.find((line) => pattern.test(line));
        if (line !== undefined) resolve(JSON.parse(line));
        return line !== undefined;
      };
      if (!look()) lines.on("line", look);
      closed.then(() => reject(new Error(`the server ended without logging ${pattern}:\n${log.join("\n")}`)));
    });
  const { url } = await logged(/serving MCP/);
  let hasEnded = false;
  const ended = Promise.all([child.status, closed]).then(([status]) => {
    hasEnded = true;
    return status;
  });
  return {
    url,
    child,
    log,
    logged,
    ended,
    post: (body, { headers, ...init } = {}) =>
      fetch(url, {
        method: "POST",
        headers: { ...POST_HEADERS, ...headers },
        body: body.jsonrpc ? JSON.stringify(body) : body,
        ...init,
      }),
    async [Symbol.asyncDispose]() {
      if (!hasEnded) child.kill("SIGTERM");
      await ended;
    },
  };
}
