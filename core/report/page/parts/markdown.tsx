import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Past these, the lexer could hold up the page, or the tree overflow its stack. */
const MAX_LENGTH = 50_000;
const MAX_DEPTH = 24;

const ELEMENTS: Record<string, string | undefined> = {
  paragraph: "p",
  blockquote: "blockquote",
  code: "pre",
  codespan: "code",
  list_item: "li",
  strong: "strong",
  em: "em",
  del: "s",
  hr: "hr",
  br: "br",
};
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
  const children = "items" in token ? token.items : "tokens" in token ? token.tokens : undefined;
  const inner = children && drawAll(children, depth);
  const element = ELEMENTS[token.type];
  if (element) return h(element, null, inner ?? Reflect.get(token, "text"));
  switch (token.type) {
    case "space":
      return null;
    case "heading":
      // Not a heading of the page's own outline.
      return <p class="heading">{inner}</p>;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{inner}</ol> : <ul>{inner}</ul>;
    case "table":
      return drawTable(token, depth);
    case "link":
      return drawLink(token, inner);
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
  const line = (cells: Tokens.TableCell[], element: string): VNode =>
    h(
      "tr",
      null,
      cells.map(({ tokens, align }) => h(element, { style: { textAlign: align } }, drawAll(tokens, depth))),
    );
  return <table>{line(header, "th")}{rows.map((cells) => line(cells, "td"))}</table>;
}
