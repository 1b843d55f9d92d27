import { InputError } from "../../../core/base/error.ts";
import { clip } from "../../../core/base/text.ts";
import type { Tool, ToolCall } from "../../../core/llm/types.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { compileSchema } from "../../../core/matching/json_schema.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { refusesArguments } from "../../../core/trials/failure.ts";
import type { TimedCall } from "../../../core/trials/trial.ts";
import type { Offer } from "../../providers/tools.ts";
import type { TaskTools } from "./task_tools.ts";
/** Stands for a task's folder while a result is cut. */
const FOLDER = "\uffff".repeat(40);

/** `tool` is the server's name for it. */
export interface AnsweredCall extends TimedCall {
  args: ToolCall["args"];
  /** As the model saw it. */
  text: string;
  /** The server flagged it. Its text may show a failure all the same. */
  isError: boolean;
  hasFailed: boolean;
  /** It named no real tool or had broken arguments, and was not sent. */
  isInvalid?: boolean;
  /** Of the whole result, when tasks may be sharing state through the tool. */
  resultDigest?: string;
}

export async function answerCall(
  { name, args }: ToolCall,
  { originals }: Offer,
  tools: TaskTools,
  limit: number,
): Promise<AnsweredCall> {
  const tool = originals.get(name) ?? name;
  const unsent = { tool, args, isError: true, hasFailed: true, isInvalid: true, seconds: 0, size: 0, cut: false };
  if (!originals.has(name)) {
    const text = `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
    return { ...unsent, text, outcome: "unknown_tool" };
  }
  if (!args) {
    const text = "the arguments are not a valid JSON object. Call the tool again with valid JSON.";
    return { ...unsent, text, outcome: "invalid_arguments" };
  }
  const { text, isError, hasFailed, seconds } = await tools.call(tool, args);
  const { definition, effect } = tools.listed!.get(tool)!;
  const fits = await fitsSchema(definition, args) ?? !(isError && refusesArguments(text));
  const seen = truncated(text, limit, tools.session.taskDir);
  return {
    tool,
    args,
    text: seen,
    isError,
    hasFailed,
    seconds,
    size: text.length,
    cut: seen !== text,
    outcome: !fits ? "invalid_arguments" : hasFailed ? "server_error" : "ok",
    resultDigest: tools.toolbox.isSharedByDefault && effect === "undeclared" ? digestOf([isError, text]) : undefined,
  };
}

/** The cut is the same wherever the task's folder is, and never inside its path, so that a recording still fits. */
function truncated(text: string, limit: number, taskDir: string | undefined): string {
  const even = taskDir === undefined ? text : text.replaceAll(taskDir, FOLDER);
  if (even.length <= limit) return text;
  const kept = clip(even, limit);
  const restored = taskDir === undefined ? kept : kept.replaceAll(FOLDER, () => taskDir).replaceAll(FOLDER[0], "");
  return `${restored}\n[truncated: the result has ${even.length} characters]`;
}

const tests = new WeakMap<Tool, Promise<(args: unknown) => boolean> | undefined>();

/** Whether arguments fit a tool's own schema. That is the server's, so a fault in it gives `undefined` and stops nothing. */
async function fitsSchema(tool: Tool, args: unknown): Promise<boolean | undefined> {
  try {
    return (await tests.getOrInsertComputed(tool, testOf))?.(args);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof TypeError)) throw error;
    tests.set(tool, undefined);
  }
}

async function testOf({ parameters }: Tool): Promise<(args: unknown) => boolean> {
  // A format is only a hint, and generators make up their own, such as uint64.
  const json = JSON.stringify(
    parameters,
    (key, value) => key === "format" && typeof value === "string" ? undefined : value,
  );
  const test = await compileSchema(JSON.parse(json), { isLiteral: true });
  const fits = (args: unknown): boolean => test(args).length === 0;
  // The guard costs more than most tests, and only a regex can run away.
  const hasRegex = json.includes('"pattern');
  return (args) => hasRegex ? mapGuarded([args], fits)[0] : fits(args);
}
