import { createHash } from "node:crypto";
import { quote } from "../../../core/base/error.ts";
import { LlmError, MissingReply } from "../../../core/llm/failure.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { ChatRequest, Complete, Reply, Turn } from "../../../core/llm/types.ts";
import { isLocal, publicUrl } from "../../providers/network.ts";
import { lineOf, type Outcome, outcomeOf } from "./recorded_reply.ts";
import { damaged, type Place, RecordingFolder } from "./recording_folder.ts";
import { masked, type TaskValues } from "./task_values.ts";

export interface RecordingSettings {
  folder: string;
  /** `anew` asks everything, `reuse` asks only what is missing, and `replay` asks nothing. */
  mode: "anew" | "reuse" | "replay";
  /** The callers' providers, so that one that moves does not pass on its old replies. */
  providers?: Record<string, Provider>;
  /** Ends the error for a missing reply, as in "Run with --live --reuse to record it." */
  remedy: string;
}

/** Which asking of a request this is. */
export interface Draw {
  /** From 1, the default. The same request with the same number gets the same reply. */
  sample?: number;
  /** Left out of keys and files, and put back on replay. */
  values?: TaskValues;
}

/** Model replies, kept as they arrive, by the whole request and the sample number. */
export class Recording {
  /** For reports. `replayed` came from earlier runs, and `shared` from the same request earlier in this one. */
  readonly counts = { asked: 0, replayed: 0, shared: 0 };
  readonly #settings: RecordingSettings;
  readonly #folder: RecordingFolder;
  readonly #inFlight = new Map<string, Promise<unknown>>();
  readonly #fromThisRun = new Set<string>();

  static async open(settings: RecordingSettings): Promise<Recording> {
    const folder = new RecordingFolder(settings.folder);
    if (settings.mode !== "replay") folder.prepareToWrite();
    if (settings.mode !== "anew") await folder.index();
    return new Recording(settings, folder);
  }

  private constructor(settings: RecordingSettings, folder: RecordingFolder) {
    this.#settings = settings;
    this.#folder = folder;
  }

  /** The files of earlier runs, which no report may replace. */
  get files(): readonly string[] {
    return this.#folder.files;
  }

  /** `live` is called only for a request that must be sent, and so never in `replay` mode. */
  wrap(caller: Caller, live: Complete, { sample = 1, values = {} }: Draw = {}): Complete {
    const model = this.#identityOf(caller);
    return async (request) => {
      const key = keyOf(model, request, sample, values);
      // Two replies to one key could not both be replayed, and a replay must reach the verdict of the live run.
      while (this.#inFlight.has(key)) await Promise.allSettled([this.#inFlight.get(key)]);
      const place = this.#folder.find(key);
      const recorded = place && this.#replay(key, place, request, values);
      if (recorded) return replyOf(recorded);
      if (this.#settings.mode === "replay") throw this.#missing(caller, request, sample);

      const asking = ask(live, request).then((outcome) => {
        this.#folder.append(key, lineOf({ key, model: caller.id, sample }, outcome, values));
        this.#fromThisRun.add(key);
        this.counts.asked++;
        return outcome;
      }).finally(() => this.#inFlight.delete(key));
      this.#inFlight.set(key, asking);
      return replyOf(await asking);
    };
  }

  #replay(key: string, place: Place, { isUsable }: ChatRequest, values: TaskValues): Outcome | undefined {
    const isEarlier = !this.#fromThisRun.has(key);
    const outcome = outcomeOf(this.#folder.read(place), values, isEarlier);
    if (!outcome) throw damaged(place);
    const mayAskAgain = isEarlier && this.#settings.mode === "reuse";
    if (mayAskAgain && !(outcome instanceof LlmError) && isUsable?.(outcome) === false) return undefined;
    this.counts[isEarlier ? "replayed" : "shared"]++;
    return outcome;
  }

  #identityOf({ id, provider, params }: Caller): unknown {
    const settings = this.#settings.providers?.[provider];
    return { id, provider, params, address: settings && addressOf(settings.base_url), api: settings?.api };
  }

  #missing({ id }: Caller, { turns }: ChatRequest, sample: number): MissingReply {
    const { folder, remedy } = this.#settings;
    const asked = turns.find((turn) => turn.role === "user");
    const question = asked && "text" in asked ? ` to ${quote(asked.text)}` : "";
    const last = turns.at(-1);
    const change = last?.role === "tool"
      ? `The request is new or has changed. Its last tool result is ${quote(last.text)}`
      : "The request is new, or its prompt, tools or settings have changed";
    const reason = this.files.length === 0 ? "The folder holds no recording" : change;
    return new MissingReply(
      `${folder}: no recorded reply of ${id}${question} (sample ${sample}). ${reason}. ${remedy}`,
    );
  }
}

async function ask(live: Complete, request: ChatRequest): Promise<Outcome> {
  try {
    return await live(request);
  } catch (error) {
    if (error instanceof LlmError && error.kind === "model") return error;
    throw error;
  }
}

function replyOf(outcome: Outcome): Reply {
  if (outcome instanceof LlmError) throw outcome;
  return outcome;
}

/** A server on this machine is the same one on whichever port it starts. */
function addressOf(baseUrl: string): string {
  return isLocal(baseUrl) ? publicUrl(baseUrl).replace(/^\w+:\/\/[^/]+/, "local") : publicUrl(baseUrl);
}

/** Recordings hold these, so what goes into one must never change. */
function keyOf(model: unknown, request: ChatRequest, sample: number, values: TaskValues): string {
  const { turns, tools = [], noMoreCalls = false, temperature, jsonSchema } = request;
  const offered = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  const json = JSON.stringify([model, sample, turns.map(contentOf), offered, noMoreCalls, temperature, jsonSchema]);
  return createHash("sha256").update(masked(json, values)).digest("hex").slice(0, 32);
}

function contentOf(turn: Turn): unknown[] {
  if (turn.role === "assistant") return [turn.role, turn.reply.received.items];
  return turn.role === "tool" ? [turn.role, turn.text, turn.callId] : [turn.role, turn.text];
}
