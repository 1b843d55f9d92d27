import type { CallToolResult } from "@modelcontextprotocol/sdk/types";
import { Buffer } from "node:buffer";

/** A result as text. Binary content is described, as its base64 would only fill the context. */
export function resultText({ content, structuredContent }: CallToolResult): { text: string; isBlank: boolean } {
  let isBlank = !structuredContent;
  const said = (text: string): string => {
    isBlank &&= text.trim() === "";
    return text;
  };
  const described = (kind: string, mimeType: string | undefined, base64: string): string =>
    `[${kind}: ${mimeType ?? "unknown type"}, ${Buffer.byteLength(base64, "base64")} bytes]`;
  const parts = content.map((part) => {
    if (part.type === "text") return said(part.text);
    if (part.type === "resource_link") return said(`[resource ${part.name}: ${part.uri}]`);
    if (part.type !== "resource") return described(part.type, part.mimeType, part.data);
    const { resource } = part;
    return "text" in resource
      ? said(resource.text)
      : described(`resource ${resource.uri}`, resource.mimeType, resource.blob);
  });
  const hasText = content.some((part) => part.type === "text" && part.text.trim() !== "");
  if (!hasText && structuredContent) parts.push(JSON.stringify(structuredContent));
  return { text: parts.filter(Boolean).join("\n") || "[the tool returned nothing]", isBlank };
}
