import { type Event, EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent, type Schema } from "js-yaml";
import { InputError } from "../base/error.ts";
import { lineAt } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { type Parsed, tooDeep } from "./parsed.ts";

/** A flat list of the nodes of `text`. A POP event ends each document, mapping and sequence. */
export interface YamlEvents {
  text: string;
  events: Event[];
}

/** What a node would be with its aliases written out. */
interface Expansion {
  size: number;
  /** How often the node stands in the file, its aliases included. */
  uses: number;
  /** The most copies of any one node that it holds. */
  copies: number;
  isOpen: boolean;
}

interface OpenNode extends Expansion {
  isMapping: boolean;
  children: number;
}

/** What a node costs beside its text, so that many empty ones count too. */
const NODE_SIZE = 16;

/** Refuses several documents, deep nesting and alias bombs before any value is built, and keeps keys as written. */
export function checkEvents({ text, events }: YamlEvents, schema: Schema, name: string): void {
  const place = (index: number): string => `${name}:${lineAt(text, startFrom(events, index) ?? text.trimEnd().length)}`;
  const anchors = new Map<string, Expansion>();
  const open: OpenNode[] = [];
  let aliased = 0;

  for (let index = 0; index < events.length; index++) {
    const event = events[index];
    const parent = open[open.length - 1];
    if (event.type === EVENT_ID.DOCUMENT) {
      if (index > 0) throw new InputError(`${place(index)}: it holds several documents. Keep one.`);
      open.push(openNode(false));
    } else if (event.type === EVENT_ID.POP) {
      const closed = open.pop()!;
      closed.isOpen = false;
      if (open.length > 0) addChild(open[open.length - 1], closed.size, closed.copies);
    } else if (event.type === EVENT_ID.SCALAR) {
      if (expectsKey(parent)) keepAsText(event, text, schema);
      const size = NODE_SIZE + event.valueEnd - event.valueStart;
      if (event.anchorStart >= 0) anchors.set(anchorOf(event, text), { size, uses: 1, copies: 1, isOpen: false });
      addChild(parent, size, 1);
    } else if (event.type === EVENT_ID.ALIAS) {
      const anchor = anchors.get(anchorOf(event, text));
      if (!anchor) {
        throw new InputError(`${place(index)}: an alias has no anchor before it. Quote text that starts with *.`);
      }
      if (anchor.isOpen) throw tooDeep(place(index));
      anchor.uses++;
      aliased += anchor.size;
      const copies = anchor.uses * anchor.copies;
      if (copies > LIMITS.yamlAliases || aliased > LIMITS.yamlAliasBytes) throw tooManyAliases(place(index));
      addChild(parent, anchor.size, copies);
    } else {
      if (open.length > LIMITS.nesting) throw tooDeep(place(index));
      if (expectsKey(parent)) {
        throw new InputError(
          `${place(index)}: not valid YAML. A key must be text. Put quotes around a {{placeholder}}.`,
        );
      }
      const node = openNode(event.type === EVENT_ID.MAPPING);
      if (event.anchorStart >= 0) anchors.set(anchorOf(event, text), node);
      open.push(node);
    }
  }
}

function openNode(isMapping: boolean): OpenNode {
  return { size: NODE_SIZE, uses: 1, copies: 0, isOpen: true, isMapping, children: 0 };
}

function expectsKey(node: OpenNode): boolean {
  return node.isMapping && node.children % 2 === 0;
}

function addChild(parent: OpenNode, size: number, copies: number): void {
  parent.children++;
  parent.size += size;
  parent.copies = Math.max(parent.copies, copies);
}

function anchorOf(event: { anchorStart: number; anchorEnd: number }, text: string): string {
  return text.slice(event.anchorStart, event.anchorEnd);
}

function tooManyAliases(place: string): InputError {
  return new InputError(
    `${place}: aliases expand past the limit of ${LIMITS.yamlAliases} copies or ` +
      `${inMebibytes(LIMITS.yamlAliasBytes)}. Write the values out.`,
  );
}

/** The key 1.10 is an id, and must not become 1.1. Reading it as quoted does that. */
function keepAsText(key: ScalarEvent, text: string, schema: Schema): void {
  if (key.style !== SCALAR_STYLE.PLAIN) return;
  const { value } = schema.resolveImplicitScalarTag(getScalarValue(text, key));
  if (typeof value !== "string") key.style = SCALAR_STYLE.SINGLE_QUOTED;
}

/** Where a node starts, with its tag or anchor. Negative for an empty scalar and for what is no node. */
function startOf(event: Event): number {
  if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.POP) return -1;
  if (event.type !== EVENT_ID.ALIAS && event.tagStart >= 0) return event.tagStart;
  if (event.type === EVENT_ID.ALIAS || event.anchorStart >= 0) return event.anchorStart;
  return event.type === EVENT_ID.SCALAR ? event.valueStart : event.start;
}

function startFrom(events: readonly Event[], index: number): number | undefined {
  const event = events.slice(index).find((event) => startOf(event) >= 0);
  return event && startOf(event);
}

/** The text of the key at `position`. */
export function keyAt({ text, events }: YamlEvents, position: number): string {
  const key = events.find((event) => event.type === EVENT_ID.SCALAR && startOf(event) === position);
  return key ? getScalarValue(text, key as ScalarEvent) : "";
}

/** Gives the line of the key or item at a path, or of its nearest parent. */
export function yamlLocator({ text, events }: YamlEvents): Parsed["lineOf"] {
  const after = eventsAfterNodes(events);

  /** The events of a child's label (its key, or the item itself) and of its value. */
  function childOf(parent: number, step: PropertyKey): { label: number; value: number } | undefined {
    const { type } = events[parent];
    if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) return undefined;
    for (let label = parent + 1, item = 0; events[label].type !== EVENT_ID.POP; item++) {
      const event = events[label];
      const value = type === EVENT_ID.MAPPING ? after[label] : label;
      const isWanted = type === EVENT_ID.SEQUENCE
        ? item === step
        : event.type === EVENT_ID.SCALAR && getScalarValue(text, event) === step;
      if (isWanted) return { label, value };
      label = after[value];
    }
  }

  return (path) => {
    if (events.length === 0) return undefined;
    let node = 1;
    let start = startOf(events[node]);
    for (const step of path) {
      const child = childOf(node, step);
      if (!child) break;
      node = child.value;
      start = Math.max(start, startOf(events[child.label]));
    }
    return start < 0 ? undefined : lineAt(text, start);
  };
}

/** For each node's event, the index of the first event that is not part of the node. */
function eventsAfterNodes(events: readonly Event[]): Int32Array {
  const after = new Int32Array(events.length);
  const open: number[] = [];
  events.forEach(({ type }, index) => {
    if (type === EVENT_ID.SCALAR || type === EVENT_ID.ALIAS) after[index] = index + 1;
    else if (type === EVENT_ID.POP) after[open.pop()!] = index + 1;
    else open.push(index);
  });
  return after;
}
