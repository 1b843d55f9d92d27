import { Composer, type CST, isMap, isNode, isScalar, Lexer, LineCounter, type Node, Parser, visit } from "yaml";
import { InputError } from "../base/error.ts";
import { repeatedKey } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { type Parsed, type Path, tooDeep } from "./parsed.ts";
import { countKeys, exactInteger } from "../base/values.ts";

export function parseYaml(text: string, name: string): Parsed {
  if (text.length > LIMITS.yamlBytes) {
    throw new InputError(`${name}: larger than the limit of ${inMebibytes(LIMITS.yamlBytes)} for YAML. Use JSONL.`);
  }
  const lineCounter = new LineCounter();
  const lineOfNode = (node: Node): number => lineCounter.linePos(node.range?.[0] ?? 0).line;
  const composer = new Composer({
    merge: true,
    stringKeys: true,
    logLevel: "error",
    // The library's own check is quadratic in a mapping's size.
    uniqueKeys: false,
  });
  const [document, second] = composer.compose(tokensOf(text.replace(/\r\n?/g, "\n"), name, lineCounter), true);
  if (second) {
    throw new InputError(`${name}:${lineCounter.linePos(second.range[0]).line}: it holds several documents. Keep one.`);
  }
  // An unknown tag is only a warning to the library, which then drops it.
  const fault = document.errors[0] ?? document.warnings.find((warning) => warning.code === "TAG_RESOLVE_FAILED");
  if (fault) {
    const place = `${name}:${lineCounter.linePos(fault.pos[0]).line}`;
    // After a colon the library quotes the file.
    const reason = fault.message.split(/: |"/)[0];
    throw new InputError(`${place}: not valid YAML. ${reason}. Check the indentation, and quote special characters.`);
  }

  visit(document, (_key, node) => {
    if (isMap(node)) {
      const keys = new Set<unknown>();
      for (const { key } of node.items) {
        if (!isScalar(key)) continue;
        if (keys.has(key.value)) throw repeatedKey(`${name}:${lineOfNode(key)}`, String(key.value));
        keys.add(key.value);
      }
    } else if (isScalar(node) && typeof node.value === "number" && node.source) {
      // An id such as 007 is text, and a long one keeps its digits.
      if (/^0\d+$/.test(node.source)) node.value = node.source;
      else if (/^-?[1-9]\d{15,}$/.test(node.source)) node.value = exactInteger(node.source);
    }
  });

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
  } catch {
    throw new InputError(
      `${name}: an alias has no anchor before it, or aliases expand past the limit of ${LIMITS.yamlAliases}. ` +
        "Quote text that starts with *, or write the values out.",
    );
  }
  if (countKeys(value, LIMITS.nesting) === undefined) throw tooDeep(name);

  const lineOf = (path: Path): number | undefined => {
    const parent = document.getIn(path.slice(0, -1), true);
    const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
    const node = pair ? pair.key : document.getIn(path, true);
    return isNode(node) ? lineOfNode(node) : path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  };
  return { value, format: "yaml", lineOf };
}

/** The library's own pipeline, stopped at deep nesting before that can use up the memory or the stack. */
function* tokensOf(text: string, name: string, lineCounter: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Beside the open collections, the stack holds the document and one scalar.
    if (parser.stack.length > LIMITS.nesting + 2) throw tooDeep(`${name}:${lineCounter.lineStarts.length}`);
  }
  yield* parser.end();
}
