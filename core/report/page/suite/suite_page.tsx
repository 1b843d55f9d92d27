import type { VNode } from "preact";
import type { Result } from "../../../suite/result.ts";
import { failuresOf, verdictReason } from "../../../suite/verdict.ts";
import { Frame, type Verdict } from "../parts/frame.tsx";
import { Baseline } from "./baseline.tsx";
import { Comparison } from "./comparison.tsx";
import { Gates } from "./gates.tsx";
import { Prompts } from "./prompts.tsx";
import { Retrieval } from "./retrieval.tsx";
import { ToolCalls } from "./tool_calls.tsx";

export function SuitePage({ result }: { result: Result }): VNode {
  const { name, gates, baseline, retrieval, comparison, toolCalls, regression } = result;
  return (
    <Frame
      name={name}
      verdict={{ ...stampOf(result), reasons: reasonsOf(result) }}
      sections={[
        baseline && {
          title: "Change from the baseline",
          body: <Baseline baseline={baseline} />,
          failing: baseline.gates.some((gate) => !gate.passed),
        },
        retrieval && {
          title: "Retrieval",
          body: <Retrieval retrieval={retrieval} gates={gates} />,
          failing: gates.some((gate) => !gate.passed && gate.metric in retrieval.metrics),
        },
        comparison && { title: "Comparison", body: <Comparison comparison={comparison} /> },
        toolCalls && { title: "Tool calls", body: <ToolCalls toolCalls={toolCalls} />, failing: !toolCalls.passed },
        regression &&
        { title: "Prompts", body: <Prompts regression={regression} />, failing: regression.verdict !== "pass" },
      ]}
    >
      <Gates gates={gates} dropGates={baseline?.gates} />
    </Frame>
  );
}

/** A run whose judge was down exits 2, so its page does not say PASS. */
function stampOf({ passed, regression }: Result): Omit<Verdict, "reasons"> {
  if (!passed) return { label: "FAIL", tone: "bad" };
  return regression?.judgeError ? { label: "INCOMPLETE", tone: "warning" } : { label: "PASS", tone: "good" };
}

/** Several failures read better as a list than as the one sentence that the other formats give. */
function reasonsOf(result: Result): string[] {
  const failures = failuresOf(result).map((failure) => failure.replace(/\.$/, ""));
  const judgeError = result.regression?.judgeError;
  return [...failures.length > 1 ? failures : [verdictReason(result)], ...judgeError ? [judgeError] : []];
}
