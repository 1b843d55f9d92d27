import { someOf } from "./text.ts";
export const STATUSES = ["pass", "fail", "incomplete", "ungated"] as const;

export type Status = typeof STATUSES[number];

export interface Reason {
  /**
   * A `problem` kept the run from being decided, a `failure` fails it, and a `success` could have failed it. A
   * `remark` is said only when there is no problem or failure, `ungated` only when nothing could have failed, and a
   * `caveat` always.
   */
  kind: "problem" | "failure" | "success" | "remark" | "ungated" | "caveat";
  /** A clause, with no full stop. */
  text: string;
  /** Where the evidence is: a section's key in the result, or a sweep's profile. */
  section?: string;
  metric?: string;
  tag?: string;
  /** The model, in a sweep. */
  variant?: string;
  /** The cases that it is about, worst first, and how many there are if these are not all. */
  cases?: readonly string[];
  total?: number;
  /** A fixed gate may always have been missed, so its cases are shown after those that this change broke. */
  isFixedGate?: boolean;
  /** A gate that failed for several models or profiles is one cause. This names it after the worst of them. */
  also?: string;
}

export interface Verdict {
  status: Status;
  reasons: Reason[];
}

export type Tone = "good" | "bad" | "warning";

export const STAMPS: Record<Status, { label: string; tone?: Tone }> = {
  pass: { label: "PASS", tone: "good" },
  fail: { label: "FAIL", tone: "bad" },
  incomplete: { label: "INCOMPLETE", tone: "warning" },
  ungated: { label: "SCORED" },
};

export function reason(kind: Reason["kind"], text: string, evidence: Omit<Reason, "kind" | "text"> = {}): Reason {
  return { kind, text: text.replace(/\.$/, ""), ...evidence };
}

/** Decides every run: a problem outranks a failure, and a pass needs a success. */
export function verdictOf(all: readonly Reason[]): Verdict {
  const ofKind = (...kinds: Reason["kind"][]): Reason[] => all.filter(({ kind }) => kinds.includes(kind));
  const faults = [...ofKind("problem"), ...ofKind("failure")];
  if (faults.length > 0) {
    return { status: faults[0].kind === "problem" ? "incomplete" : "fail", reasons: [...faults, ...ofKind("caveat")] };
  }
  const status = ofKind("success").length > 0 ? "pass" : "ungated";
  return { status, reasons: [...ofKind("remark", status === "pass" ? "success" : "ungated"), ...ofKind("caveat")] };
}

/** The `passed` of a result, and whether the exit code is 0. */
export function isPassing(status: Status): boolean {
  return status === "pass" || status === "ungated";
}

/** A reason's text, followed by its first cases. */
export function sentenceOf({ text, cases = [], total = cases.length }: Reason): string {
  const named = `(${someOf(cases, total, 3)})`;
  return cases.length === 0 || text.includes(named) ? text : `${text} ${named}`;
}

/** The reasons of one kind, as sentences. */
export function sentencesOf({ reasons }: Verdict, kind: Reason["kind"]): string[] {
  return reasons.filter((one) => one.kind === kind).map((one) => `${sentenceOf(one)}.`);
}

export function verdictSentence({ reasons }: Verdict, limit = Infinity): string {
  const shown = reasons.slice(0, limit).map(sentenceOf);
  if (reasons.length > limit) shown.push(`and ${reasons.length - limit} more`);
  return `${shown.join("; ")}.`;
}

export function fixedGatesLast(a: Reason, b: Reason): number {
  return Number(a.isFixedGate ?? false) - Number(b.isFixedGate ?? false);
}

/** Keeps the reasons of one failed gate together. Every other reason stands alone. */
export function byCause(reasons: readonly Reason[]): Reason[][] {
  const causeOf = (one: Reason): unknown => one.also ? JSON.stringify([one.metric, one.tag, one.isFixedGate]) : one;
  return [...Map.groupBy(reasons, causeOf).values()];
}
