import type { CallToolResult } from "@modelcontextprotocol/sdk/types";

/** Whether all that `resultText` can give is its own description. */
export function isBlankResult({ content, structuredContent }: CallToolResult): boolean {
  return !structuredContent && content.every((part) => {
    if (part.type === "resource") return !("text" in part.resource) || part.resource.text.trim() === "";
    return part.type === "text" ? part.text.trim() === "" : part.type !== "resource_link";
  });
}

/** A result as text. Binary content is described, as its base64 would only fill the context. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const described = (kind: string, mimeType: string | undefined, base64: string): string =>
    `[${kind}: ${mimeType ?? "unknown type"}, ${Math.floor(base64.replace(/==?$/, "").length * 3 / 4)} bytes]`;
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[resource ${part.name}: ${part.uri}]`;
    if (part.type !== "resource") return described(part.type, part.mimeType, part.data);
    const { resource } = part;
    return "text" in resource ? resource.text : described(`resource ${resource.uri}`, resource.mimeType, resource.blob);
  });
  const hasText = content.some((part) => part.type === "text" && part.text.trim() !== "");
  if (!hasText && structuredContent) parts.push(JSON.stringify(structuredContent));
  return parts.filter(Boolean).join("\n") || "[the tool returned nothing]";
}
