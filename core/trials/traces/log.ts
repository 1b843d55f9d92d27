import type { InputError } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import type { Data } from "../../input/data.ts";
import type { Path } from "../../input/parsed.ts";
import { located } from "../../input/validate.ts";
import type { Arguments, Call } from "../call.ts";
import { failureIn, RAISED, SDK_PREFIX } from "../failure.ts";
import { type Fields, fieldsOf, idOf } from "./fields.ts";

/** A way of laying out a trace file. `items` are its lines, the members of its list, or its one object. */
export interface TraceFormat {
  name: string;
  recognises(items: readonly Fields[]): boolean;
  read(items: readonly Fields[], log: CallLog, traceId?: string): void;
  /** Whether one file can hold several traces, for `traceId` to choose from. */
  hasTraceIds?: boolean;
}

/** A reply that looks like a call, and the error to give if that could matter. */
export interface TextCall {
  text: string;
  fault: InputError;
}

/** A call with the id that its format gives it, or an empty one. */
export type LoggedCall = Call & { id: string };

/** What a reading keeps besides the calls. The results are most of a trace's size. */
export interface Kept {
  results?: boolean;
  /** What the user asked, in spans. */
  inputs?: boolean;
}

/** Collects the calls that a reader finds, with their turns and results. */
export class CallLog {
  readonly calls: LoggedCall[] = [];
  readonly textCalls: TextCall[] = [];
  format = "";
  /** What holds the messages of the user and the assistant. */
  messages: unknown;
  /** Whether any message was the agent's own. */
  hasReply = false;
  /** The object being read, which errors point at. */
  at: Fields | undefined;
  /** Asked about each call: the earlier call that it merely repeats, if any. */
  repeatOf: ((call: LoggedCall) => LoggedCall | undefined) | undefined;

  /** By id, the calls that have no result yet. */
  readonly #waiting = new Map<string, Call[]>();
  #answered = 0;
  /** The ids of results that match no call. */
  #strays: Set<string> | undefined;
  #group: unknown;
  #lastGroup: unknown;

  constructor(readonly data: Data, readonly keeps: Kept = {}) {}

  /** The calls that follow are made together. They join the last call's turn only if that had the same `group`. */
  startTurn(group: unknown = {}): void {
    this.#group = group;
  }

  add(tool: unknown, args: Arguments, id?: unknown): Call {
    if (typeof tool !== "string" || tool === "") throw this.refusal("a tool call has no name. Log the whole call.");
    const last = this.calls.at(-1);
    const turn = last === undefined ? 0 : this.#group === this.#lastGroup ? last.turn : last.turn + 1;
    const fresh = { id: idOf(id), tool, args: args.args, rawArgs: args.rawArgs, turn, error: false };
    const call = this.repeatOf?.(fresh) ?? fresh;
    if (call === fresh) {
      this.calls.push(call);
      this.#lastGroup = this.#group;
    }
    if (id !== undefined) this.awaitResult(id, call);
    return call;
  }

  /** Adds a call that was read elsewhere, with its outcome. */
  addCopy(call: Call, group: unknown = call.turn): void {
    this.startTurn(group);
    this.settle(this.add(call.tool, call), call.error, call.result);
  }

  /** Notes that a result with this id is due. `add` does so for every call that has an id. */
  awaitResult(id: unknown, call: Call): void {
    this.#waiting.getOrInsert(idOf(id), []).push(call);
  }

  awaits(id: unknown): boolean {
    return Boolean(this.#waiting.get(idOf(id))?.length);
  }

  /** Whether any call so far had this id. */
  knows(id: unknown): boolean {
    return this.#waiting.has(idOf(id));
  }

  /** Ids repeat, so a result goes to the nearest unanswered call with its id; within one turn, to the first. */
  result(id: unknown, isError: unknown, content?: unknown): void {
    this.startTurn();
    const waiting = this.#waiting.get(idOf(id));
    if (!waiting) (this.#strays ??= new Set()).add(idOf(id));
    else if (waiting.length > 0) {
      const { turn } = waiting.at(-1)!;
      const [call] = waiting.splice(waiting.findLastIndex((other) => other.turn !== turn) + 1, 1);
      this.#answered++;
      this.settle(call, isError, content);
    }
    // A stray result may answer a call that was logged without its id, but each needs a call of its own.
    if (this.#strays && this.#answered + this.#strays.size > this.calls.length) {
      throw this.refusal("a tool result has no call before it. Log the whole conversation, oldest first.");
    }
  }

  /** Records how a call ended. */
  settle(call: Call, isError: unknown, content: unknown): void {
    if (isError) call.error = true;
    if (content === undefined || content === null) return;
    const text = resultText(content);
    if (RAISED.test(text) || failureIn(text)) call.error = true;
    // Whether a prefix makes it an error depends on the case's errorPattern.
    if (this.keeps.results || SDK_PREFIX.test(text)) call.result = text;
  }

  /** What a trial keeps of the trace. `[]` is also what a logger that never ran leaves. */
  reported(): { trace: Call[]; hasReplied: boolean } {
    return {
      trace: this.calls.map(({ tool, args, rawArgs, turn, error, result }) => ({
        tool,
        args,
        rawArgs,
        turn,
        error,
        result,
      })),
      hasReplied: !Array.isArray(this.data.value) || this.data.value.length > 0,
    };
  }

  /** An empty log for a conversation that lies inside this trace. */
  inner(): CallLog {
    return new CallLog(this.data, this.keeps);
  }

  /** Keeps texts that look like calls, for `textCallFault` to judge once the case is known. */
  noteTextCalls(texts: readonly string[], at: Fields | undefined = this.at): void {
    const message = "the model wrote a tool call into its text, where it cannot be checked. " +
      "Log the calls that your agent parsed, as in [{tool, args}].";
    for (const text of texts) this.textCalls.push({ text, fault: this.refusal(message, at) });
  }

  refusal(message: string, at: Fields | undefined = this.at): InputError {
    return located(this.data, [{ path: at && pathTo(at, this.data.value) || [], message }]);
  }

  unknownCall(what: string, at?: Fields): InputError {
    return this.refusal(
      `${what} points to a tool call in a form that is not known. Convert the calls to [{tool, args}].`,
      at,
    );
  }
}

function pathTo(target: Fields, value: unknown): Path | undefined {
  if (value === target) return [];
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const rest = pathTo(target, inner);
    if (rest) return [key, ...rest];
  }
}

/** A tool's result as the text that it returned, out of the blocks or message around it. Other data is JSON. */
function resultText(result: unknown): string {
  if (typeof result === "string") return result;
  const inner = wrappedIn(result);
  if (inner !== undefined) return resultText(inner);
  const isBlocks = Array.isArray(result) && result.some((block) => wrappedIn(block) !== undefined);
  return isBlocks ? result.map(resultText).join("\n") : JSON.stringify(result) ?? "";
}

function wrappedIn(result: unknown): unknown {
  if (!isRecord(result)) return undefined;
  if (result.type === "text" || result.type === "input_text") return result.text ?? result.value;
  if (result.type === "json") return result.value;
  if (result.type === "tool" || result.lc !== undefined) {
    return fieldsOf(result.kwargs ?? result.data ?? result).content;
  }
  if (Array.isArray(result.content)) return result.content;
  return Object.keys(result).length === 1 ? result.text ?? result.json ?? result.result ?? result.output : undefined;
}
