import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { errorPatternField, optionFields, traceIdField } from "../../cases/calls/options.ts";
import type { DataField } from "../../input/fields.ts";
import { samplesField } from "../../llm/settings.ts";
import { hasOnlyIgnoredSteps } from "../../scorers/calls/findings.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate, type Section } from "../../scores/section.ts";
import { callOutcomes, toolCallBlocks } from "./describe.ts";
import { type CaseResult, type ToolCallsResult, toolCallsResult } from "./result.ts";
import { callTrials, isForbidden, toolCallScores } from "./scores.ts";

export type AgentJob = z.output<ReturnType<typeof agentSection>>;

export const agent: Section<AgentJob, ToolCallsResult, "agent", "toolCalls"> = {
  key: "agent",
  resultKey: "toolCalls",
  title: "Tool calls",
  summary: "Checks an agent's tool calls.",
  schema: agentSection,
  resultSchema: toolCallsResult,
  gateMetrics: ["tool_calls", "tool_pass_rate", "pass^k"],
  gateMetric(text): string | undefined {
    const name = text.trim().toLowerCase();
    if (/^(?:tool_calls|tool_pass_rate|pass\^[1-9]\d*)$/.test(name)) return name;
    if (name.startsWith("pass^")) throw new InputError(`${quote(text)} needs a number of trials, as in "pass^3".`);
  },
  scores: toolCallScores,
  reasons: (toolCalls, gates) => [outcomeReason(toolCalls, gates), ...ignoredCaveat(toolCalls)],
  describe: toolCallBlocks,
  outcomes: callOutcomes,
};

/** The keys that each form of the section needs, and those that it cannot use. */
const FORMS = {
  single: { needs: ["trace", "expected"], refuses: ["traces", "samples"] },
  logged: { needs: [], refuses: ["trace", "expected", "samples"] },
  exported: { needs: [], refuses: ["trace", "expected", "samples", "traceId"] },
  asked: { needs: ["cases"], refuses: ["expected", "traces"] },
};

const TARGET_KEYS = { samples: samplesField };

function agentSection(data: DataField, target?: DataField) {
  return z.strictObject({
    trace: (target ?? data).optional().describe("The agent's log, in any format that `evalsmith calls` reads."),
    expected: data.optional().describe("The expected calls: [{tool, args: {name: matcher}}]."),
    cases: data.optional().describe("Instead of trace and expected: a list of {id, trace, expected}."),
    traces: data.optional().describe("With cases: one export of many runs, paired by each case's traceId or id."),
    traceId: traceIdField,
    errorPattern: errorPatternField,
    ...optionFields,
    ...(target && TARGET_KEYS) as typeof TARGET_KEYS,
  }).superRefine((job, context) => {
    const { trace, cases, traces } = job;
    const form = FORMS["target" in Object(trace) ? "asked" : !cases ? "single" : traces ? "exported" : "logged"];
    const isGiven = (key: string): boolean => Reflect.get(job, key) !== undefined;
    const key = form.refuses.find(isGiven) ?? form.needs.find((key) => !isGiven(key));
    if (!key) return;
    const message = `${isGiven(key) ? "cannot be used with the other keys" : "missing"}. Give trace and expected; ` +
      "or cases, each with its own trace or traceId; or cases, with a target as trace.";
    context.addIssue({ code: "custom", path: [key], message });
  });
}

const PASS_RATES = /^(?:tool_pass_rate$|pass\^)/;

/** A forbidden call fails the run whatever the gates. Any other failed case does unless a gate decides about it. */
function outcomeReason(toolCalls: ToolCallsResult, gates: readonly DecidingGate[]): Reason {
  const { passed, summary, caseCounts } = toolCalls;
  if (passed) return reason("success", "tool calls as expected");
  const failed = callTrials(toolCalls).filter((one) => !one.passed);
  const ungated = failed.filter((one) => !isLeftToGate(gates, PASS_RATES, one));
  // With no failed case listed, nothing shows that they lie inside the gated tags.
  if (ungated.length === failed.length && !isLeftToGate(gates, PASS_RATES, {})) {
    return reason("failure", summary, naming(failed));
  }
  if (ungated.length > 0) {
    return reason(
      "failure",
      `${count(ungated.length, "tool-call case")} failed outside the gated tags`,
      naming(ungated),
    );
  }
  const forbidden = caseCounts?.forbidden || Number(isForbidden(toolCalls));
  return forbidden > 0
    ? reason("failure", `${count(forbidden, "case")} called a forbidden tool`, naming(failed.filter(isForbidden)))
    : reason("remark", "some tool-call cases fail, within the gate");
}

function ignoredCaveat(toolCalls: ToolCallsResult): Reason[] {
  const ignored = callTrials(toolCalls).filter(hasOnlyIgnoredSteps);
  const total = toolCalls.caseCounts?.ignored ?? ignored.length;
  return total
    ? [reason("caveat", `ignore drops every expected call of ${count(total, "case")}`, naming(ignored))]
    : [];
}

function naming(trials: readonly CaseResult[]): Pick<Reason, "cases"> {
  return { cases: [...new Set(trials.map(({ id }) => id))] };
}
