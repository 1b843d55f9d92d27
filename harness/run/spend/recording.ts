import { quote } from "../../../core/base/error.ts";
import { LlmError, MissingReply } from "../../../core/llm/failure.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { ChatRequest, Complete, Reply } from "../../../core/llm/types.ts";
import { isModelsFault } from "../outage.ts";
import { lineOf, type Outcome, recordedIn, type TaskValues } from "./recorded_reply.ts";
import { appender, damaged, jsonOf, type Line, linesIn, recordedFiles } from "./recording_folder.ts";
import { firstChange, type Identity, identityOf, keyOf, piecesOf, steadied } from "./recording_key.ts";

interface RecordingSettings {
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

/** Which repeat of a request this is. The same request with the same `sample` gets the same reply. */
export interface Draw {
  sample?: number;
  values?: TaskValues;
}

/** Model replies, kept as they arrive, by the whole request and the sample number. */
export class Recording {
  /** For reports. `replayed` came from earlier runs, and `shared` from the same request earlier in this one. */
  readonly counts = { asked: 0, replayed: 0, shared: 0 };
  /** Two replies to one key could not both be replayed, and a replay must reach the verdict of the live run. */
  readonly #ofThisRun = new Map<string, Promise<Line | undefined>>();
  readonly #identities = new Map<Caller, Identity>();

  static async open(settings: RecordingSettings): Promise<Recording> {
    const { folder, mode } = settings;
    const append = mode === "replay" ? undefined : appender(folder);
    const files = recordedFiles(folder);
    return new Recording(settings, files, await linesIn(mode === "anew" ? [] : files), append);
  }

  private constructor(
    private readonly settings: RecordingSettings,
    /** The recordings of earlier runs, which no report may replace. */
    readonly files: string[],
    private readonly earlier: Map<string, Line>,
    private readonly append?: ReturnType<typeof appender>,
  ) {}

  /** `live` is called only for a request that must be sent, and so never in `replay` mode. */
  wrap(caller: Caller, live: Complete, { sample = 1, values = {} }: Draw = {}): Complete {
    const { earlier, append, counts, settings: { folder, mode, providers, mask = [], remedy } } = this;
    const { model, route } = this.#identities.getOrInsertComputed(caller, () => identityOf(caller, providers));
    return async (request) => {
      const steady = steadied(request, mask, values);
      const key = keyOf(model, steady, sample, values);
      while (this.#ofThisRun.has(key)) {
        const line = await this.#ofThisRun.get(key);
        if (!line) continue;
        counts.shared++;
        return replyOf((recordedIn(jsonOf(line), values, false) ?? damaged(line)).outcome);
      }

      const olderLine = (older: ChatRequest): Line | undefined => earlier.get(keyOf(model, older, sample, values));
      const line = earlier.size > 0 &&
        (earlier.get(key) ?? olderForms(request, mask, values).map(olderLine).find(Boolean));
      if (line) {
        const { outcome, sentWith, sentTo } = recordedIn(jsonOf(line), values, true) ?? damaged(line);
        const hasChanged = (was?: string, now?: string): boolean => Boolean(was && now && was !== now);
        const isStale = hasChanged(sentTo, route.sentTo) ||
          (!(outcome instanceof LlmError) && request.isUsable?.(outcome) === false);
        if (!hasChanged(sentWith, route.sentWith) && !(mode === "reuse" && isStale)) {
          counts.replayed++;
          return replyOf(outcome);
        }
      }

      const pieces = piecesOf(model, steady, sample);
      if (!append) {
        const asked = request.turns.find((turn) => turn.role === "user");
        const question = asked && "text" in asked ? ` to ${quote(asked.text)}` : "";
        const change = line
          ? "Its provider's headers or query changed"
          : firstChange(pieces, earlier.values().map(jsonOf));
        const reason = this.files.length === 0 ? "The folder holds no recording" : change;
        throw new MissingReply(
          `${folder}: no recorded reply of ${caller.id}${question} (sample ${sample}). ${reason}. ${remedy}`,
        );
      }

      const asking = live(request).catch((error) => isModelsFault(error) ? error as LlmError : Promise.reject(error));
      const heading = { key, model: caller.id, sample, ...route, pieces: pieces.map(({ hash }) => hash).join("") };
      const keeping = asking.then((outcome) => append(key, lineOf(heading, outcome, values)));
      // An outage is not recorded, so a request that waits for this one is then sent itself.
      this.#ofThisRun.set(key, keeping.catch(() => void this.#ofThisRun.delete(key)));
      await keeping;
      counts.asked++;
      return replyOf(await asking);
    };
  }
}

function replyOf(outcome: Outcome): Reply {
  if (outcome instanceof LlmError) throw outcome;
  return outcome;
}

/** Older lines have the key of the request just as it came, or of the prompt that their release sent. */
function olderForms(request: ChatRequest, mask: readonly string[], values: TaskValues): ChatRequest[] {
  if (request.formerSystem === undefined) return [request];
  const former = { ...request, turns: request.turns.with(0, { role: "system", text: request.formerSystem }) };
  return [steadied(former, mask, values), former];
}
