import { accessSync, constants, existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError, quote } from "../../../core/base/error.ts";
import { isJson } from "../../../core/input/json.ts";
import { readLines } from "../../../core/input/lines.ts";
import { pathSource, unreadable } from "../../../core/input/source.ts";
import { LlmError, MissingReply } from "../../../core/llm/failure.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { Complete, Reply } from "../../../core/llm/types.ts";
import { unwritable } from "../../../core/report/write.ts";
import { isModelsFault } from "../outage.ts";
import { lineOf, type Outcome, recordedIn, type TaskValues } from "./recorded_reply.ts";
import { firstChange, type Identity, identityOf, keyOf, piecesOf, steadied } from "./recording_key.ts";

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

/** Which repeat of a request this is. The same request with the same `sample` gets the same reply. */
export interface Draw {
  sample?: number;
  values?: TaskValues;
}

const FILE_NAME = /^replies_(\d+)_\w+\.jsonl$/;
/** Each line starts with its key, so that indexing parses no reply. */
const LINE_START = /^\{\s*"key":\s*"(\w+)"/;

/**
 * Model replies, kept as they arrive, by the whole request and the sample number. Each run appends to a file of its own
 * and changes no other, so git branches never conflict. Files are numbered, and the highest number wins.
 */
export class Recording {
  /** For reports. `replayed` came from earlier runs, and `shared` from the same request earlier in this one. */
  readonly counts = { asked: 0, replayed: 0, shared: 0 };
  /** Those of earlier runs, which no report may replace. */
  readonly files: string[];
  readonly #earlier = new Map<string, { json: string; place: string }>();
  /** Two replies to one key could not both be replayed, and a replay must reach the verdict of the live run. */
  readonly #ofThisRun = new Map<string, Promise<string | undefined>>();
  readonly #identities = new Map<Caller, Identity>();
  #ownFile: string | undefined;

  static async open(settings: RecordingSettings): Promise<Recording> {
    const { folder, mode } = settings;
    const recording = new Recording(settings);
    // Fails before anything is paid for that could not be kept.
    if (mode !== "replay") {
      writing(folder, () => {
        mkdirSync(folder, { recursive: true });
        accessSync(folder, constants.W_OK);
      });
    }
    for (const path of mode === "anew" ? [] : recording.files) await recording.#read(path);
    return recording;
  }

  private constructor(private readonly settings: RecordingSettings) {
    this.files = recordedFiles(settings.folder);
  }

  /** `live` is called only for a request that must be sent, and so never in `replay` mode. */
  wrap(caller: Caller, live: Complete, { sample = 1, values = {} }: Draw = {}): Complete {
    const { folder, mode, providers, mask = [], remedy } = this.settings;
    const { model, route } = this.#identities.getOrInsertComputed(caller, () => identityOf(caller, providers));
    return async (request) => {
      const steady = steadied(request, mask, values);
      const key = keyOf(model, steady, sample, values);
      while (this.#ofThisRun.has(key)) {
        const json = await this.#ofThisRun.get(key);
        if (json === undefined) continue;
        this.counts.shared++;
        return replyOf(recordedIn(json, values, false)!.outcome);
      }

      // Older lines have the key of the request just as it came.
      const line = mode === "anew"
        ? undefined
        : this.#earlier.get(key) ?? this.#earlier.get(keyOf(model, request, sample, values));
      if (line) {
        const { outcome, sentWith, sentTo } = recordedIn(line.json, values, true) ?? damaged(line.place);
        const hasChanged = (was?: string, now?: string): boolean => Boolean(was && now && was !== now);
        const isStale = hasChanged(sentTo, route.sentTo) ||
          (!(outcome instanceof LlmError) && request.isUsable?.(outcome) === false);
        if (!hasChanged(sentWith, route.sentWith) && !(mode === "reuse" && isStale)) {
          this.counts.replayed++;
          return replyOf(outcome);
        }
      }

      const pieces = piecesOf(model, steady, sample);
      if (mode === "replay") {
        const asked = request.turns.find((turn) => turn.role === "user");
        const question = asked && "text" in asked ? ` to ${quote(asked.text)}` : "";
        const change = line ? "Its provider's headers or query changed" : firstChange(pieces, this.#earlier.values());
        const reason = this.files.length === 0 ? "The folder holds no recording" : change;
        throw new MissingReply(
          `${folder}: no recorded reply of ${caller.id}${question} (sample ${sample}). ${reason}. ${remedy}`,
        );
      }

      const asking = live(request).catch((error) => isModelsFault(error) ? error as LlmError : Promise.reject(error));
      const heading = { key, model: caller.id, sample, ...route, pieces: pieces.map(({ hash }) => hash).join("") };
      const keeping = asking.then((outcome) => this.#append(lineOf(heading, outcome, values)));
      // An outage is not recorded, so a request that waits for this one is then sent itself.
      this.#ofThisRun.set(key, keeping.catch(() => void this.#ofThisRun.delete(key)));
      await keeping;
      return replyOf(await asking);
    };
  }

  async #read(path: string): Promise<void> {
    for await (const { text: json, line, isUnterminated } of readLines(pathSource(path), { mayBeTorn: true })) {
      // A kill can cut the last line short. That reply is simply missing.
      if (json.trim() === "" || (isUnterminated && !isJson(json))) continue;
      const place = `${path}:${line}`;
      this.#earlier.set(LINE_START.exec(json)?.[1] ?? damaged(place), { json, place });
    }
  }

  /** Once this returns, the line survives the process. */
  #append(json: string): string {
    const number = String(numberOf(this.files.at(-1) ?? "") + 1).padStart(4, "0");
    const path = this.#ownFile ??
      join(this.settings.folder, `replies_${number}_${crypto.randomUUID().slice(-12)}.jsonl`);
    // A failed write may leave half a line, which nothing must follow.
    this.#ownFile = undefined;
    writing(path, () => Deno.writeTextFileSync(path, `${json}\n`, { append: true }));
    this.#ownFile = path;
    this.counts.asked++;
    return json;
  }
}

/** Oldest first. */
export function recordedFiles(folder: string): string[] {
  try {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => FILE_NAME.test(name)) : [];
    return names.sort().sort((a, b) => numberOf(a) - numberOf(b)).map((name) => join(folder, name));
  } catch (error) {
    throw unreadable(pathSource(folder), error);
  }
}

function numberOf(file: string): number {
  return Number(FILE_NAME.exec(basename(file))?.[1] ?? 0);
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw unwritable(path, error);
  }
}

function damaged(place: string): never {
  throw new InputError(
    `${place}: not a recorded reply that this version can read. Restore the file, or delete it and record again.`,
  );
}

function replyOf(outcome: Outcome): Reply {
  if (outcome instanceof LlmError) throw outcome;
  return outcome;
}
