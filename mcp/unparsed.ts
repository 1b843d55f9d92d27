import { Buffer } from "node:buffer";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const KEY = Buffer.from('"arguments"');
const isOpening = (byte: number): boolean => byte === 0x7b || byte === 0x5b;
const isClosing = (byte: number): boolean => byte === 0x7d || byte === 0x5d;

/** Stands in for the arguments of a large call. Parsing them is left to the worker, as it would stall the server. */
class Unparsed {
  constructor(readonly text: string) {}
}

export function unparsedArguments(text: string): Record<string, unknown> {
  return { unparsed: new Unparsed(text) };
}

/** A call's arguments as one line of JSON. */
export function argumentsLine(args: Record<string, unknown>): string {
  // To JSON the two line ends are alike: white space between values, and a fault inside a string.
  return args.unparsed instanceof Unparsed ? args.unparsed.text.replaceAll("\n", "\r") : JSON.stringify(args);
}

/** Where the first object under a key "arguments", two levels into a message, starts and ends. */
export function argumentsSpan(bytes: Uint8Array): [start: number, end: number] | undefined {
  let depth = 0;
  let start = -1;
  let followsKey = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      const opening = at++;
      while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
      followsKey = depth === 2 && KEY.equals(bytes.subarray(opening, at + 1));
    } else if (isOpening(byte)) {
      if (++depth === 3 && followsKey && byte === 0x7b) start = at;
      followsKey = false;
    } else if (isClosing(byte) && --depth === 2 && start >= 0) return [start, at + 1];
  }
}
