// @ts-types="@modelcontextprotocol/sdk/server/mcp"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types";
import MiniSearch from "minisearch";
import { once } from "node:events";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { VERSION } from "../../core/base/version.ts";

interface Article {
  id: string;
  title: string;
  text: string;
}

/** Serves until the client closes stdin. */
export async function serveArticles(articles: readonly Article[]): Promise<void> {
  const server = new McpServer({ name: "fernleaf-help", version: VERSION });
  const search = searcher(articles);
  const annotations = { readOnlyHint: true };
  const reply = (text: string, isError = false): CallToolResult => ({ content: [{ type: "text", text }], isError });

  server.registerTool("search_articles", {
    description: "Search the Fernleaf help centre. Returns the best matching articles with their ids and text.",
    inputSchema: {
      query: z.string().describe("Words to search for."),
      limit: z.int().min(1).max(10).default(3).describe("How many articles to return."),
    },
    annotations,
  }, ({ query, limit }) => {
    const found = search(query).slice(0, limit);
    return reply(found.length > 0 ? JSON.stringify(found) : "No article matches. Try other words.");
  });

  server.registerTool("get_article", {
    description: "Read one help article by its id.",
    inputSchema: { id: z.string().describe("An id from search_articles.") },
    annotations,
  }, ({ id }) => {
    const article = articles.find((candidate) => candidate.id === id);
    return article ? reply(JSON.stringify(article)) : reply("No article has that id. Use search_articles.", true);
  });

  await server.connect(new StdioServerTransport());
  await once(process.stdin, "end");
  // No tool waits for anything, so by the next turn every request has had its reply.
  await setImmediate();
}

/** BM25 over titles and text, with the commonest English endings removed. */
function searcher(articles: readonly Article[]): (query: string) => Article[] {
  const processTerm = (word: string): string => word.toLowerCase().replace(/(?<=...)(?:ing|ed|es|e|s)$/, "");
  const index = new MiniSearch<Article>({ fields: ["title", "text"], processTerm });
  index.addAll(articles);
  return (query) => index.search(query).map((hit) => articles.find(({ id }) => id === hit.id)!);
}
