import { quote } from "../../../core/base/error.ts";
import { LlmError, MissingReply } from "../../../core/llm/failure.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { ChatRequest, Complete, Reply } from "../../../core/llm/types.ts";
import { isModelsFault } from "../stop.ts";
import { lineOf, type Outcome, recordedIn } from "./recorded_reply.ts";
import { appender, jsonOf, type Line, linesIn, recordedFiles } from "./recording_folder.ts";
import { firstChange, identityOf, keyOf, piecesOf, steadied } from "./recording_key.ts";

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

/** The same request with the same `sample` gets the same reply, whatever its task's folder. */
export interface Draw {
  sample?: number;
  taskDir?: string;
}

/** Model replies, kept as they arrive. */
export interface Recording {
  /** Those of earlier runs, which `counts.replayed` came from. */
  files: string[];
  counts: { asked: number; replayed: number };
  wrap(caller: Caller, live: Complete, draw?: Draw): Complete;
}

export async function openRecording(settings: RecordingSettings): Promise<Recording> {
  const { folder, mode, providers, mask = [], remedy } = settings;
  const append = mode === "replay" ? undefined : appender(folder);
  const files = recordedFiles(folder);
  const earlier = await linesIn(mode === "anew" ? [] : files);
  const counts = { asked: 0, replayed: 0 };
  // Two replies to one key could not both be replayed, and a replay must reach the verdict of the live run.
  const ofThisRun = new Map<string, Promise<Line | void>>();
  const identities = new Map<Caller, ReturnType<typeof identityOf>>();

  /** `live` is called only for a request that must be sent, and so never in `replay` mode. */
  function wrap(caller: Caller, live: Complete, { sample = 1, taskDir }: Draw = {}): Complete {
    const { model, ...route } = identities.getOrInsertComputed(caller, () => identityOf(caller, providers));
    const keyFor = (request: ChatRequest): string => keyOf(model, request, sample, taskDir);

    /** Older lines have the key of the request just as it came, or of the prompt that their release sent. */
    function olderLine(request: ChatRequest): Line | undefined {
      if (request.formerSystem === undefined) return earlier.get(keyFor(request));
      const former = { ...request, turns: request.turns.with(0, { role: "system", text: request.formerSystem }) };
      return earlier.get(keyFor(steadied(former, mask, taskDir))) ?? earlier.get(keyFor(former));
    }

    return async (request) => {
      const steady = steadied(request, mask, taskDir);
      const key = keyFor(steady);
      while (ofThisRun.has(key)) {
        const line = await ofThisRun.get(key);
        if (line) return replyOf(recordedIn(line, taskDir, false).outcome);
      }

      const line = earlier.size > 0 && (earlier.get(key) ?? olderLine(request));
      if (line) {
        const { outcome, ...was } = recordedIn(line, taskDir, true);
        const hasChanged = (part: keyof typeof route): unknown => was[part] && route[part] && was[part] !== route[part];
        const isStale = hasChanged("sentTo") ||
          (!(outcome instanceof LlmError) && request.isUsable?.(outcome) === false);
        if (!hasChanged("sentWith") && !(mode === "reuse" && isStale)) {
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
        const reason = files.length === 0 ? "The folder holds no recording" : change;
        throw new MissingReply(
          `${folder}: no recorded reply of ${caller.id}${question} (sample ${sample}). ${reason}. ${remedy}`,
        );
      }

      const asking = live(request).catch((error) => isModelsFault(error) ? error as LlmError : Promise.reject(error));
      const heading = { key, model: caller.id, sample, ...route, pieces: pieces.map(({ hash }) => hash).join("") };
      const keeping = asking.then((outcome) => append(key, lineOf(heading, outcome, taskDir)));
      // An outage is not recorded, so a request that waits for this one is then sent itself.
      ofThisRun.set(key, keeping.catch(() => void ofThisRun.delete(key)));
      await keeping;
      counts.asked++;
      return replyOf(await asking);
    };
  }
  return { files, counts, wrap };
}

function replyOf(outcome: Outcome): Reply {
  if (outcome instanceof LlmError) throw outcome;
  return outcome;
}
