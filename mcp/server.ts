// The SDK's exports map finds types only for a path without ".js", and code only for a path with it.
import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import * as protocol from "@modelcontextprotocol/sdk/types.js";
import type { Logger } from "pino";
import { InputError } from "../core/base/error.ts";
import { VERSION } from "../core/base/version.ts";
import { parseJson } from "../core/input/json.ts";
import { getPrompt, PROMPT_LIST } from "./prompts.ts";
import { readResource, RESOURCE_LIST, RESOURCE_TEMPLATE } from "./resources.ts";
import { listTools, toolNamed } from "./tools/table.ts";
import type { WorkerPool } from "./workers/pool.ts";

/** What every connection shares. */
export interface Service {
  pool: WorkerPool;
  log: Logger;
  stopping: AbortSignal;
}

const RESOURCE_NOT_FOUND = -32002;

const OPTIONS: ConstructorParameters<typeof Server>[1] = {
  capabilities: { tools: {}, resources: {}, prompts: {} },
  instructions: "Tells whether a change to a retriever, prompt or agent made things better or worse. " +
    "Give data as JSON, as a file's text or, best, by its ...Path, relative to the server's root. " +
    "Long lists are cut to their worst entries, and `omitted` counts the rest; means and verdicts cover everything. " +
    "If the project has an evalsmith.yaml, run_suite checks everything in one call. " +
    "The evalsmith://examples resources show each input format.",
  // Only elicitation uses this. The default builds an Ajv instance, which would be most of the cost of a request.
  jsonSchemaValidator: {
    getValidator: () => {
      throw new Error("this server asks its clients nothing");
    },
  },
};

/** Cheap enough to make for each HTTP request: every schema and list is built once. */
export function createServer({ pool, log }: Service): Server {
  const server = new Server({ name: "evalsmith", version: VERSION }, OPTIONS);
  server.onerror = (error) => log.debug({ reason: error.message }, "protocol error");
  server.setRequestHandler(protocol.ListToolsRequestSchema, () => ({ tools: listTools(pool.isLive) }));
  server.setRequestHandler(protocol.CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const { name } = withCode(protocol.ErrorCode.InvalidParams, () => toolNamed(params.name));
    log.debug({ tool: name }, "called");
    const started = performance.now();
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    // Progress keeps a client waiting. The server sends it, because a worker that is computing can say nothing.
    const timer = progressToken === undefined ? undefined : setInterval(() => {
      progress++;
      const update = { progressToken, progress, message: `${name} has taken ${progress} s` };
      // A client that has gone cancels the call by other means.
      sendNotification({ method: "notifications/progress", params: update }).catch(() => {});
    }, 1000);
    const json = String(params.arguments!.json);
    const { text, isError } = await pool.call(name, json, signal).finally(() => clearInterval(timer));
    const entry = { tool: name, ms: Math.round(performance.now() - started), isError };
    if (text.startsWith("InternalError") && !signal.aborted) log.warn(entry, text);
    else log.debug(entry, "answered");
    const content = [{ type: "text", text }];
    return isError ? { content, isError } : { content, structuredContent: parseJson(text, "result") };
  });
  server.setRequestHandler(protocol.ListResourcesRequestSchema, () => ({ resources: RESOURCE_LIST }));
  server.setRequestHandler(
    protocol.ListResourceTemplatesRequestSchema,
    () => ({ resourceTemplates: [RESOURCE_TEMPLATE] }),
  );
  server.setRequestHandler(
    protocol.ReadResourceRequestSchema,
    ({ params }) => withCode(RESOURCE_NOT_FOUND, () => readResource(params.uri)),
  );
  server.setRequestHandler(protocol.ListPromptsRequestSchema, () => ({ prompts: PROMPT_LIST }));
  server.setRequestHandler(
    protocol.GetPromptRequestSchema,
    ({ params }) => withCode(protocol.ErrorCode.InvalidParams, () => getPrompt(params.name, params.arguments ?? {})),
  );
  return server;
}

/** The SDK answers with the `code` of what a handler throws. */
function withCode<Value>(code: number, step: () => Value): Value {
  try {
    return step();
  } catch (error) {
    throw error instanceof InputError ? Object.assign(error, { code }) : error;
  }
}
