import {
  constructFromEvents,
  CORE_SCHEMA,
  defineScalarTag,
  type Event,
  EVENT_ID,
  intCoreTag,
  intYaml11Tag,
  mergeTag,
  parseEvents,
  type ScalarTagDefinition,
  type Schema,
  YAML11_SCHEMA,
  YAMLException,
} from "js-yaml";
import { InputError } from "../base/error.ts";
import { countKeys, exactInteger } from "../base/values.ts";
import { repeatedKey } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { type Parsed, type Path, tooDeep } from "./parsed.ts";
import { checkEvents, keyAt, type YamlEvents, yamlLocator } from "./yaml_events.ts";

const YAML_12 = CORE_SCHEMA.withTags(mergeTag, keepingIds(intCoreTag));

/** The start of a line that only closes brackets. */
const CLOSING_LINE = /\n *[\]}](?=[\]}, ]*(?:[#\n]|$))/g;

/** What comes before or after each value. */
const VALUE_MARK = /[,:[{]|[-?]\s/g;

/** What is hard to see on the line of a fault, or on the one before. */
const HIDDEN_CAUSES: [RegExp, string][] = [
  [/^```/m, "It is inside a Markdown code fence. Remove the ``` lines"],
  [/^ *\t/m, "A line is indented with a tab. Use spaces"],
  [/(?:^ *-?|:)\u00a0/m, "A no-break space, as copied from a web page, stands for a space. Type it again"],
];

/** The library's reasons that would tell a user nothing. */
const PLAIN_REASONS = new Map([
  ["deficient indentation", "A quote or bracket is left open, or what it holds has a tab or is indented too little"],
  ["the stream contains non-printable characters", "A control character needs an escape in double quotes"],
]);

export function parseYaml(text: string, name: string): Parsed {
  if (text.length > LIMITS.yamlBytes) {
    throw new InputError(`${name}: larger than the limit of ${inMebibytes(LIMITS.yamlBytes)} for YAML. Use JSONL.`);
  }
  if (text.length > LIMITS.yamlMarks && !text.matchAll(VALUE_MARK).drop(LIMITS.yamlMarks).next().done) {
    throw new InputError(
      `${name}: more than the limit of ${LIMITS.yamlMarks} commas, colons, dashes and opening brackets for YAML. ` +
        "Use JSON or JSONL.",
    );
  }
  const source = text.replace(/\r\n?/g, "\n");
  const { value, events } = load(source, name);
  // Aliases can nest a value deeper than it is written.
  if (countKeys(value, LIMITS.nesting) === undefined) throw tooDeep(name);

  // The events take many times the memory of the value, so they may be collected, and made again for a line.
  let locate: Parsed["lineOf"] | undefined;
  const lineOf = (path: Path): number | undefined => {
    locate ??= yamlLocator(events.deref() ?? eventsOf(source));
    return locate(path);
  };
  return { value, format: "yaml", lineOf };
}

function load(source: string, name: string): { value: unknown; events: WeakRef<YamlEvents> } {
  let parsed: YamlEvents | undefined;
  try {
    parsed = eventsOf(source);
    const schema = schemaOf(parsed.events[0]);
    checkEvents(parsed, schema, name);
    // checkEvents has bounded what merge keys can copy.
    const [value = null] = constructFromEvents(parsed.events, { source: parsed.text, schema, maxTotalMergeKeys: -1 });
    return { value, events: new WeakRef(parsed) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { reason, mark } = error;
    const line = (mark?.line ?? 0) + 1;
    const place = `${name}:${line}`;
    if (reason.startsWith("nesting exceeded")) throw tooDeep(place);
    if (reason === "duplicated mapping key") throw repeatedKey(place, keyAt(parsed!, mark!.position));
    const near = source.split("\n", line).slice(-2).join("\n");
    const hidden = HIDDEN_CAUSES.find(([pattern]) => pattern.test(near));
    if (hidden) throw new InputError(`${place}: not valid YAML. ${hidden[1]}.`);
    // What follows a colon, quote or tag is the file's own text.
    const cause = PLAIN_REASONS.get(reason) ??
      reason.split(/: | ["!]/)[0].replace(/^./, (letter) => letter.toUpperCase());
    throw new InputError(`${place}: not valid YAML. ${cause}. Check the indentation, and quote special characters.`);
  }
}

function schemaOf(document: Event | undefined): Schema {
  const asksFor11 = document?.type === EVENT_ID.DOCUMENT &&
    document.directives.some((directive) => directive.kind === "yaml" && directive.version === "1.1");
  return asksFor11 ? YAML11_SCHEMA.withTags(keepingIds(intYaml11Tag)) : YAML_12;
}

/** An id such as 007 is text, and a long one keeps its digits. */
function keepingIds(integer: ScalarTagDefinition<number>): ScalarTagDefinition {
  return defineScalarTag<unknown>(integer.tagName, {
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
function eventsOf(text: string): YamlEvents {
  try {
    return parseIndented(text, []);
  } catch (error) {
    if (!(error instanceof YAMLException) || error.reason !== "deficient indentation") throw error;
  }
  const brackets = Array.from(text.matchAll(CLOSING_LINE), (match) => match.index + match[0].length - 1);
  const parsed = parseIndented(text, brackets);
  const outside = outsideScalars(brackets, parsed.events);
  if (outside.length === brackets.length) return parsed;
  parsed.events.length = 0;
  return parseIndented(text, outside);
}

function parseIndented(source: string, positions: readonly number[]): YamlEvents {
  const text = [0, ...positions].map((start, index) => source.slice(start, positions[index])).join(" ");
  // The library counts attempts as well as levels. checkEvents applies the exact limit.
  return { text, events: parseEvents(text, { maxDepth: 2 * LIMITS.nesting }) };
}

/** The brackets that lie in no scalar of `events`, which were parsed with a space before each. */
function outsideScalars(brackets: readonly number[], events: readonly Event[]): number[] {
  let at = 0;
  return brackets.filter((bracket, index) => {
    const position = bracket + index + 1;
    for (; at < events.length; at++) {
      const event = events[at];
      if (event.type === EVENT_ID.SCALAR && event.valueEnd > position) return event.valueStart > position;
    }
    return true;
  });
}
