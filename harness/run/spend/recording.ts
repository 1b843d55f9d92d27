import { quote } from "../../../core/base/error.ts";
import { LlmError, MissingReply } from "../../../core/llm/failure.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { ChatRequest, Complete, Reply } from "../../../core/llm/types.ts";
import { lineOf, type Outcome, outcomeOf } from "./recorded_reply.ts";
import { damaged, type Place, RecordingFolder } from "./recording_folder.ts";
import { firstChange, identityOf, keyOf, piecesOf, type Route, routeOf, steadied } from "./recording_key.ts";
import type { TaskValues } from "./task_values.ts";

export interface RecordingSettings {
  folder: string;
  /** `anew` asks everything, `reuse` asks only what is missing, and `replay` asks nothing. */
  mode: "anew" | "reuse" | "replay";
  /** The callers' providers, so that one that moves does not pass on its old replies. */
  providers?: Record<string, Provider>;
  /** Regexes for text that makes no difference to a request. */
  mask?: string[];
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
    const { mode, providers, mask = [] } = this.#settings;
    const provider = providers?.[caller.provider];
    const model = identityOf(caller, provider);
    const route = provider && routeOf(provider);
    return async (request) => {
      const steady = steadied(request, mask, values);
      const key = keyOf(model, steady, sample, values);
      // Two replies to one key could not both be replayed, and a replay must reach the verdict of the live run.
      while (this.#inFlight.has(key)) await Promise.allSettled([this.#inFlight.get(key)]);
      // Older lines have the key of the request just as it came.
      const place = this.#folder.find(key) ?? this.#folder.find(keyOf(model, request, sample, values));
      const recorded = place && this.#replay(key, place, request, values, route);
      if (recorded) return replyOf(recorded);
      const pieces = piecesOf(model, steady, sample);
      if (mode === "replay") {
        const change = place ? "Its provider's headers or query changed" : firstChange(pieces, this.#folder.lines());
        throw this.#missing(caller, request, sample, change);
      }
      const heading = { key, model: caller.id, sample, ...route, pieces: pieces.map(({ hash }) => hash).join("") };
      const asking = ask(live, request).then((outcome) => {
        this.#folder.append(key, lineOf(heading, outcome, values));
        this.#fromThisRun.add(key);
        this.counts.asked++;
        return outcome;
      }).finally(() => this.#inFlight.delete(key));
      this.#inFlight.set(key, asking);
      return replyOf(await asking);
    };
  }

  #replay(
    key: string,
    place: Place,
    { isUsable }: ChatRequest,
    values: TaskValues,
    route?: Route,
  ): Outcome | undefined {
    const isEarlier = !this.#fromThisRun.has(key);
    const line = this.#folder.read(place);
    const outcome = outcomeOf(line, values, isEarlier);
    if (!outcome) throw damaged(place);
    const mayAskAgain = isEarlier && this.#settings.mode === "reuse";
    const was: Route | undefined = route && { ...route, ...JSON.parse(line.trim()) };
    if (was && (was.sentWith !== route!.sentWith || (mayAskAgain && was.sentTo !== route!.sentTo))) return undefined;
    if (mayAskAgain && !(outcome instanceof LlmError) && isUsable?.(outcome) === false) return undefined;
    this.counts[isEarlier ? "replayed" : "shared"]++;
    return outcome;
  }

  #missing({ id }: Caller, { turns }: ChatRequest, sample: number, change: string): MissingReply {
    const { folder, remedy } = this.#settings;
    const asked = turns.find((turn) => turn.role === "user");
    const question = asked && "text" in asked ? ` to ${quote(asked.text)}` : "";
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
