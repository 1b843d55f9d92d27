import picomatch from "picomatch";
import { remembered } from "../../matching/remembered.ts";

/** A tool's name without the `mcp__server__` that MCP hosts put before it. No other prefix splits reliably. */
export function bareName(tool: string): string {
  const end = tool.startsWith("mcp__") ? tool.indexOf("__", "mcp__".length + 1) : -1;
  return end > 0 && end + 2 < tool.length ? tool.slice(end + 2) : tool;
}

export function hasName(call: { tool: string }, tool: string): boolean {
  return call.tool === tool || bareName(call.tool) === tool;
}

type NameTest = (tool: string) => boolean;

const NO_NAME: NameTest = () => false;
const tests = remembered<NameTest>();

/** Whether any of the globs matches a tool's full or bare name, or the last part of a dotted one, in any letter case. */
export function globTest(globs: readonly string[]): NameTest {
  if (globs.length === 0) return NO_NAME;
  return tests(globs.join("\n"), () => {
    // A name is not a path: `*` also crosses slashes and dots.
    const options = { bash: true, dot: true, noextglob: true, windows: false, flags: "si" };
    const matchesPlain = picomatch(globs.map(plainForm), options);
    const matches = (name: string): boolean => matchesPlain(plainForm(name));
    const answers = remembered<boolean>();
    return (tool) => answers(tool, () => [tool, bareName(tool), tool.split(".").at(-1)!].some(matches));
  });
}

/** A `forbid` typed in full-width letters, or with its accents apart, would otherwise match nothing and pass. */
function plainForm(name: string): string {
  return name.normalize("NFKC");
}
