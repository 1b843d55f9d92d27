import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Past these, the lexer could hold up the page, or the tree overflow its stack. */
const MAX_LENGTH = 50_000;
const MAX_DEPTH = 24;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

/** Elements are built from the lexer's tokens, so HTML in the text stays text, and no image is fetched. */
export function Markdown({ text }: { text: string }): VNode {
  const tokens = useMemo(() => tokensOf(text), [text]);
  return <div class={`output ${tokens ? "markdown" : "prose"}`} dir="auto">{tokens ? drawAll(tokens, 0) : text}</div>;
}

function tokensOf(text: string): Token[] | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Nested too deeply for the lexer.
    return undefined;
  }
}

function drawAll(tokens: readonly Token[], depth: number): ComponentChildren {
  return tokens.map((token) => depth > MAX_DEPTH ? token.raw : draw(token as MarkedToken, depth + 1));
}

function draw(token: MarkedToken, depth: number): ComponentChildren {
  const inner = "tokens" in token && token.tokens ? drawAll(token.tokens, depth) : undefined;
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      // Not a heading of the page's own outline.
      return <p class="heading">{inner}</p>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "code":
      return <pre>{token.text}</pre>;
    case "hr":
      return <hr />;
    case "list":
      return token.ordered
        ? <ol start={Number(token.start)}>{drawAll(token.items, depth)}</ol>
        : <ul>{drawAll(token.items, depth)}</ul>;
    case "list_item":
      return <li>{inner}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return drawTable(token, depth);
    case "strong":
      return <strong>{inner}</strong>;
    case "em":
      return <em>{inner}</em>;
    case "del":
      return <s>{inner}</s>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
      return <br />;
    case "link":
      return drawLink(token, inner);
    case "image":
      return <span class="muted">[image: {token.text || "no description"}, {token.href}]</span>;
    case "escape":
      return token.text;
    case "text":
      return inner ?? token.text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name) => ENTITIES[name]);
    default:
      return <span class="prose">{token.raw}</span>;
  }
}

/** Where a model's link leads is part of its answer, so the address is shown. */
function drawLink({ href, text }: Tokens.Link, label: ComponentChildren): VNode {
  const isWeb = /^https?:\/\//i.test(href);
  return (
    <>
      {isWeb ? <a href={href} target="_blank" rel="noreferrer noopener">{label}</a> : label}
      {!href.endsWith(text) && <small>{` (${href})`}</small>}
    </>
  );
}

function drawTable({ header, rows }: Tokens.Table, depth: number): VNode {
  const line = (cells: Tokens.TableCell[], Cell: "th" | "td"): VNode => (
    <tr>
      {cells.map(({ tokens, align }, index) => (
        <Cell key={index} style={{ textAlign: align }}>{drawAll(tokens, depth)}</Cell>
      ))}
    </tr>
  );
  return (
    <div class="scroll" tabIndex={0} role="group" aria-label="A table in the answer">
      <table>
        <thead>{line(header, "th")}</thead>
        <tbody>{rows.map((cells) => line(cells, "td"))}</tbody>
      </table>
    </div>
  );
}
