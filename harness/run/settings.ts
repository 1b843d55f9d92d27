import type { Source } from "../../core/input/source.ts";
import type { LiveSettings } from "../../core/suite/live/schema.ts";
import type { Controls } from "../../core/scorers/judge/controls.ts";
import type { EnvironmentSettings } from "../providers/environment.ts";
import type { Display } from "./progress.ts";

/** What only the person who starts a run may decide, and never a suite file. */
export interface LiveOptions {
  /** Without it, models are replayed and no other target is asked. */
  live?: boolean;
  reuse?: boolean;
  recording?: string;
  /** The remedy for a missing reply, where it is not a flag. */
  howToRecord?: string;
  maxCost?: number;
  pricing?: string;
  concurrency?: number;
}

export interface HarnessSettings extends Partial<LiveSettings> {
  /** The suite or config. Its folder has the `.env`, and is where commands run. */
  source: Source;
  /** The parts of it that may name variables. */
  named: Pick<EnvironmentSettings, "mcp" | "targets">;
  noun: "run" | "sweep";
}

/** With no `openDisplay`, nothing may be asked or replayed but the judge that the variables name, if `allowsJudge`. */
export interface Access {
  openDisplay?(): Promise<Display>;
  allowsJudge?: boolean;
  /** That judge is asked even in a run that replays its targets. */
  hasDirectJudge?: boolean;
  /** Told what a section would test its judge on. */
  onControls?(controls: Controls): void;
}
