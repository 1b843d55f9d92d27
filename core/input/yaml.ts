import * as yaml from "js-yaml";
import { InputError } from "../base/error.ts";
import { exactInteger } from "../base/values.ts";
import { repeatedKey } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { lineAt, type Parsed, type Path, tooDeep } from "./parsed.ts";

const { ALIAS, DOCUMENT, MAPPING, POP, SCALAR } = yaml.EVENT_ID;

/** A flat list of the nodes of `text`. A POP event ends each document, mapping and sequence. */
interface Events {
  text: string;
  events: yaml.Event[];
}

/** What comes before or after each value. */
const VALUE_MARK = /[,:[{]|[-?]\s/g;

/** Plainer messages, matched against the library's reason and the lines at the fault. */
const CAUSES: [RegExp, string][] = [
  [/^```/m, "It is inside a Markdown code fence. Remove the ``` lines"],
  [/^ *\t/m, "A line is indented with a tab. Use spaces"],
  [/(?:^ *-?|:)\u00a0/m, "A no-break space, as copied from a web page, stands for a space. Type it again"],
  [/^deficient indentation/, "A quote or bracket is left open, or what it holds has a tab or is indented too little"],
  [/^the stream contains non-printable/, "A control character needs an escape in double quotes"],
  [/^unidentified alias/, "An alias has no anchor before it. Quote text that starts with *"],
];

export function parseYaml(written: string, name: string): Parsed {
  if (written.length > LIMITS.yamlBytes) {
    throw new InputError(`${name}: larger than the limit of ${inMebibytes(LIMITS.yamlBytes)} for YAML. Use JSONL.`);
  }
  if (written.length > LIMITS.yamlValues && !written.matchAll(VALUE_MARK).drop(LIMITS.yamlValues).next().done) {
    throw new InputError(
      `${name}: more than the limit of ${LIMITS.yamlValues} commas, colons, dashes and brackets for YAML. Use JSONL.`,
    );
  }
  const text = written.replace(/\r\n?/g, "\n");
  const value = load(text, name);
  // Events take many times the value's memory, so they are parsed again when an error needs a line.
  let parsed: Events | undefined;
  const lineOf = (path: Path): number => lineIn(parsed ??= eventsOf(text), path);
  checkExpansion(value, (path) => `${name}:${lineOf(path)}`);
  return { value, format: "yaml", lineOf };
}

function load(text: string, name: string): unknown {
  const schema = /^%YAML 1\.1/m.test(text)
    ? yaml.YAML11_SCHEMA.withTags(keepingIds(yaml.intYaml11Tag))
    : yaml.CORE_SCHEMA.withTags(yaml.mergeTag, keepingIds(yaml.intCoreTag));
  const keys: yaml.ScalarEvent[] = [];
  let source = text;
  try {
    const { events, text: repaired } = eventsOf(text);
    source = repaired;
    eachEntry(events, (key, _depth, position) => {
      if (position !== undefined || key.type === ALIAS) return;
      if (key.type !== SCALAR) {
        const place = `${name}:${lineAt(source, startOf(key))}`;
        throw new InputError(`${place}: not valid YAML. A key must be text. Put quotes around a {{placeholder}}.`);
      }
      keys.push(key);
      // The key 1.10 is an id, and must not become 1.1. Reading it as quoted does that.
      const isPlain = key.style === yaml.SCALAR_STYLE.PLAIN;
      if (isPlain && typeof schema.resolveImplicitScalarTag(yaml.getScalarValue(source, key)).value !== "string") {
        key.style = yaml.SCALAR_STYLE.SINGLE_QUOTED;
      }
    });
    const documents = yaml.constructFromEvents(events, { source, schema, maxTotalMergeKeys: LIMITS.yamlValues });
    if (documents.length > 1) throw new InputError(`${name}: it holds several documents. Keep one.`);
    return documents[0] ?? null;
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const { reason, mark } = error;
    const line = (mark?.line ?? 0) + 1;
    const place = `${name}:${line}`;
    if (reason.startsWith("nesting exceeded")) throw tooDeep(place);
    const key = reason === "duplicated mapping key" && keys.find(({ valueStart }) => valueStart === mark!.position);
    if (key) throw repeatedKey(place, yaml.getScalarValue(source, key));
    const clues = [reason, ...text.split("\n", line).slice(-2)].join("\n");
    // What follows a colon, quote or tag in the reason is the file's own text.
    const cause = CAUSES.find(([pattern]) => pattern.test(clues))?.[1] ??
      `Check the indentation, and quote special characters (${reason.split(/: | ["!]/)[0]})`;
    throw new InputError(`${place}: not valid YAML. ${cause}.`);
  }
}

/** Aliases can make a value far larger and deeper than it is written, or endless. */
function checkExpansion(root: unknown, placeOf: (path: Path) => string): void {
  const path: PropertyKey[] = [];
  let values = 0;
  let characters = 0;
  const visit = (value: unknown): void => {
    if (typeof value === "string") characters += value.length;
    if (++values > LIMITS.yamlValues || characters > LIMITS.yamlAliasBytes) {
      const limit = `${LIMITS.yamlValues} values or ${inMebibytes(LIMITS.yamlAliasBytes)}`;
      throw new InputError(`${placeOf(path)}: aliases expand past the limit of ${limit}. Use JSONL.`);
    }
    if (typeof value !== "object" || value === null) return;
    if (path.length === LIMITS.nesting) throw tooDeep(placeOf(path));
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      visit(value[key as keyof object]);
      path.pop();
    }
  };
  visit(root);
}

/** An id such as 007 is text, and a long one keeps its digits. */
function keepingIds(integer: yaml.ScalarTagDefinition<number>): yaml.ScalarTagDefinition {
  return yaml.defineScalarTag<unknown>(integer.tagName, {
    ...integer,
    resolve(source, isExplicit, tagName) {
      if (/^0\d+$/.test(source)) return source;
      if (/^-?[1-9]\d{15,}$/.test(source)) return exactInteger(source);
      return integer.resolve(source, isExplicit, tagName);
    },
  });
}

/**
 * People close a list of several lines below its key, as in JSON. The specification and js-yaml want that bracket
 * indented, so it gets a space, unless it turns out to be part of a text.
 */
function eventsOf(written: string): Events {
  const withSpacesAt = (positions: readonly number[]): Events => {
    const text = [0, ...positions].map((start, index) => written.slice(start, positions[index])).join(" ");
    // The library counts attempts as well as levels. checkExpansion applies the exact limit.
    return { text, events: yaml.parseEvents(text, { maxDepth: 2 * LIMITS.nesting }) };
  };
  try {
    return withSpacesAt([]);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException) || error.reason !== "deficient indentation") throw error;
  }
  const closings = written.matchAll(/\n *(?=[\]}][\]}, ]*(?:[#\n]|$))/g);
  const brackets = Array.from(closings, (match) => match.index + match[0].length);
  const parsed = withSpacesAt(brackets);
  const scalars = parsed.events.filter((event) => event.type === SCALAR);
  let next = 0;
  const outsideTexts = brackets.filter((bracket, earlier) => {
    const position = bracket + earlier + 1;
    while (scalars[next]?.valueEnd <= position) next++;
    return !(scalars[next]?.valueStart <= position);
  });
  return outsideTexts.length === brackets.length ? parsed : withSpacesAt(outsideTexts);
}

/** Visits each key, and each item with its position. A document is a list of one, at depth 1. */
function eachEntry(events: yaml.Event[], visit: (node: yaml.Event, depth: number, position?: number) => void): void {
  const open: { isMapping: boolean; nodes: number }[] = [];
  for (const event of events) {
    if (event.type === POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    if (parent && !parent.isMapping) visit(event, open.length, parent.nodes++);
    // Keys and values come in turn.
    else if (parent && parent.nodes++ % 2 === 0) visit(event, open.length);
    if (event.type !== SCALAR && event.type !== ALIAS) open.push({ isMapping: event.type === MAPPING, nodes: 0 });
  }
}

/** The line of the key or item at a path, or of its nearest parent. */
function lineIn({ text, events }: Events, path: Path): number {
  const steps = [0, ...path].map(String);
  let start = 0;
  let matched = 0;
  eachEntry(events, (node, depth, position) => {
    // What follows is outside the last match.
    if (depth <= matched) matched = Infinity;
    if (depth !== matched + 1) return;
    if (String(position ?? (node.type === SCALAR && yaml.getScalarValue(text, node))) !== steps[matched]) return;
    start = Math.max(start, startOf(node));
    matched++;
  });
  return lineAt(text, start);
}

function startOf(event: yaml.Event): number {
  if (event.type === DOCUMENT || event.type === POP) return -1;
  if (event.type === ALIAS || event.anchorStart >= 0) return event.anchorStart;
  return event.type === SCALAR ? event.valueStart : event.start;
}
