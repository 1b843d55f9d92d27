import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { count } from "../../core/base/text.ts";
import { MOST } from "../../core/llm/settings.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { Recording } from "../spend/recording.ts";
import type { TaskValues } from "../spend/task_values.ts";
import type { Config, Model } from "./config.ts";

export interface RecordingOptions {
  recording?: string;
  reuse?: boolean;
  offline?: boolean;
}

export async function openRecording(
  { recording: folder, reuse, offline }: RecordingOptions,
  { providers }: Config,
): Promise<Recording | undefined> {
  if (folder === undefined) return undefined;
  const mode = offline ? "replay" : reuse ? "reuse" : "anew";
  const remedy = "Run with --reuse in place of --offline to record it.";
  return await Recording.open({ folder, mode, providers, remedy });
}

export function recordedFiles({ recording: folder }: RecordingOptions): string[] {
  if (folder === undefined || !existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder).filter((name) => name.startsWith("replies_")).map((name) => join(folder, name));
}

export function recordingNote({ counts: { asked, replayed } }: Recording): string {
  return `${count(asked, "request")} sent and recorded, ${replayed} replayed`;
}

/** One model under two labels is asked for each. A shared reply is free, and would make one label look cheaper. */
export function sampleOf(model: Model, repeat: number, models: readonly Model[]): number {
  const isTwin = (other: Model): boolean =>
    other.id === model.id && other.provider === model.provider &&
    digestOf([other.params]) === digestOf([model.params]);
  return repeat + MOST.repeats * models.slice(0, models.indexOf(model)).filter(isTwin).length;
}

export function folderValues(taskDir: string | undefined): TaskValues {
  return taskDir === undefined ? {} : { TASK_DIR: taskDir, TASK_DIR_NAME: basename(taskDir) };
}
