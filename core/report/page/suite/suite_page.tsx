import type { VNode } from "preact";
import type { Result } from "../../../suite/result.ts";
import { verdictReason } from "../../../suite/verdict.ts";
import { Frame } from "../parts/frame.tsx";
import { Baseline } from "./baseline.tsx";
import { Comparison } from "./comparison.tsx";
import { Gates } from "./gates.tsx";
import { Retrieval } from "./retrieval.tsx";

export function SuitePage({ result }: { result: Result }): VNode {
  const { name, passed, gates, baseline, retrieval, comparison } = result;
  return (
    <Frame
      name={name}
      verdict={{ label: passed ? "PASS" : "FAIL", tone: passed ? "good" : "bad", reasons: [verdictReason(result)] }}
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
      ]}
    >
      <Gates gates={gates} dropGates={baseline?.gates} />
    </Frame>
  );
}
