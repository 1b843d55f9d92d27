import type { TimedCall } from "../../trials/trial.ts";
import type { KeptRow } from "./row.ts";

/** One tool call. A row from before calls were stored cannot tell all of it. */
export interface KnownCall extends Partial<Pick<TimedCall, "seconds" | "size" | "cut">> {
  tool: string;
  /** `error`: it failed, and the row does not say whose fault that was. */
  outcome: TimedCall["outcome"] | "error";
}

const CUT_MARK = /\n\[truncated: the result has (\d+) characters\]$/;

/** A row's calls. Without a transcript, an older row gives its failed calls and at least one of each tool used. */
export function callsOf(row: KeptRow): KnownCall[] {
  if (row.calls) return row.calls;
  if (row.trace) return row.trace.map(({ tool, error }) => ({ tool, outcome: error ? "error" : "ok" }));
  if (!row.transcript) return callsFromCounts(row);
  return row.transcript.filter((message) => message.role === "tool").map(({ name, content, is_error }) => {
    const wholeSize = CUT_MARK.exec(content)?.[1];
    return {
      tool: name,
      outcome: is_error ? outcomeOfError(content) : "ok",
      size: wholeSize === undefined ? content.length : Number(wholeSize),
      cut: wholeSize !== undefined,
    };
  });
}

function callsFromCounts({ tools_used, errors, n_tool_calls, n_tool_errors }: KeptRow): KnownCall[] {
  const longestFirst = tools_used.toSorted((a, b) => b.length - a.length);
  // A row's first errors are those of its failed calls, each after its tool's name.
  const calls = errors.slice(0, n_tool_errors).map((error): KnownCall => {
    const tool = longestFirst.find((name) => error.startsWith(`${name}: `)) ?? error.split(": ")[0];
    return { tool, outcome: outcomeOfError(error.slice(tool.length + 2)) };
  });
  const unseen = tools_used.filter((name) => !calls.some(({ tool }) => tool === name));
  return [...calls, ...unseen.map((tool): KnownCall => ({ tool, outcome: "ok" }))].slice(0, n_tool_calls);
}

/** These are the words of the releases that wrote such rows. */
function outcomeOfError(text: string): KnownCall["outcome"] {
  if (/^unknown tool ".*"\. The tools are: /.test(text)) return "unknown_tool";
  if (text.startsWith("the arguments are not a valid JSON object.")) return "invalid_arguments";
  return "error";
}
