import type { VNode } from "preact";
import type { Tone } from "../../../base/verdict.ts";
import { overallScore, type Row } from "../../../results/runs/row.ts";
import { mean } from "../../../stats/basics.ts";
import { shareOf } from "../parts/bars.tsx";
import { SCORE } from "./measures.ts";
import { madeForbiddenCall } from "./questions.ts";

function meanOf(repeats: readonly Row[], value: (row: Row) => number | boolean | null): number | undefined {
  const values = repeats.filter(({ status }) => status !== "infra_error").map(value).filter((one) => one !== null);
  return values.length === 0 ? undefined : mean(values.map(Number));
}

/** How well a model did on a question, from 0 to 1: by its score, or else by its checks. */
function strengthOf(repeats: readonly Row[]): number | undefined {
  const score = meanOf(repeats, overallScore);
  return score === undefined ? meanOf(repeats, ({ passed }) => passed) : shareOf(score, SCORE);
}

/** What the grid shows and sorts by: one of the sweep's metrics, or else the strength. An outage has no value. */
export function valueOf(repeats: readonly Row[], metric: string | undefined): number | undefined {
  return metric === undefined ? strengthOf(repeats) : meanOf(repeats, readerOf(metric));
}

function readerOf(metric: string): (row: Row) => number | boolean | null {
  if (metric === "score") return overallScore;
  if (metric === "pass_rate") return ({ passed }) => passed;
  if (metric === "tool_use_rate") return (row) => row.called_any_tool;
  return ({ scores }) => Object.hasOwn(scores, metric) ? scores[metric] : null;
}

/** A high score is not green when a check failed or a repeat ended in an error. */
function toneOf(strength: number | undefined, hasFault: boolean): Tone | "" {
  if (strength === undefined) return "";
  if (strength < 0.5) return "bad";
  return strength < 0.75 || hasFault ? "warning" : "good";
}

interface CellProps {
  repeats: readonly Row[];
  /** False when only other models' answers to the question match the filter. */
  isMatch: boolean;
  /** A dimension to show in place of the overall score. */
  dimension: string | undefined;
  onOpen(): void;
}

export function Cell({ repeats, isMatch, dimension, onOpen }: CellProps): VNode {
  const score = valueOf(repeats, dimension ?? "score");
  const passRate = meanOf(repeats, ({ passed }) => passed);
  const has = (status: Row["status"]): boolean => repeats.some((row) => row.status === status);
  const error = has("infra_error") ? "infra error" : has("model_error") ? "model error" : undefined;
  const isForbidden = repeats.some(madeForbiddenCall);
  const flag = isForbidden ? "forbidden call" : error;
  const checks = passRate === undefined ? undefined : passRate === 1 ? "pass" : passRate === 0 ? "fail" : "mixed";
  const main = score?.toFixed(1) ?? checks ?? flag ?? (repeats[0].judging === "off" ? "answered" : "not judged");
  const detail = flag ?? (score !== undefined && checks !== undefined && checks !== "pass" && `checks ${checks}`);
  const strength = score === undefined ? passRate : shareOf(score, SCORE);
  const tone = isMatch ? toneOf(isForbidden ? 0 : strength, Boolean(detail)) : "";
  return (
    <button
      type="button"
      class={`cell ${tone} ${isMatch ? "" : "unmatched"}`}
      aria-haspopup="dialog"
      tabIndex={-1}
      onClick={onOpen}
    >
      <b>{main}</b> {detail && detail !== main && <span>{detail}</span>}
    </button>
  );
}
