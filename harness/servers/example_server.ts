// @ts-types="@modelcontextprotocol/sdk/server/mcp"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types";
import process from "node:process";
import * as z from "zod";
import { mean } from "../../core/stats/basics.ts";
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
  // By "beforeExit", stdin has ended and every request has had its reply.
  await new Promise((resolve) => process.once("beforeExit", resolve));
}

/** BM25 over titles and text. */
function searcher(articles: readonly Article[]): (query: string) => Article[] {
  const K1 = 1.2, B = 0.75;
  const terms = (text: string): string[] =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, ""));
  const documents = articles.map(({ title, text }) => terms(`${title} ${text}`));
  const usualLength = mean(documents.map(({ length }) => length));
  return (query) => {
    const scores = articles.map(() => 0);
    for (const term of new Set(terms(query))) {
      const counts = documents.map((document) => document.filter((word) => word === term).length);
      const holders = counts.filter(Boolean).length;
      const rarity = Math.log(1 + (articles.length - holders + 0.5) / (holders + 0.5));
      counts.forEach((count, index) => {
        scores[index] += rarity * count * (K1 + 1) / (count + K1 * (1 - B + B * documents[index].length / usualLength));
      });
    }
    return [...scores.keys()].filter((index) => scores[index] > 0).sort((a, b) => scores[b] - scores[a])
      .map((index) => articles[index]);
  };
}
