import type { VNode } from "preact";
import type { CaseResult, ToolCallsResult } from "../../../sections/agent/result.ts";
import { totalOf } from "../../../base/omitted.ts";
import { decimal, percent } from "../../../base/text.ts";
import { Card, type Figure, Figures, Note } from "../parts/basics.tsx";
import { CaseList, type CaseStatus } from "../parts/case_list.tsx";
import { Trace } from "./trace.tsx";

const STATUSES = {
  forbidden: { label: "forbidden call", tone: "bad" },
  fail: { label: "fail", tone: "bad" },
  pass: { label: "pass", tone: "good" },
} satisfies Record<string, CaseStatus>;

const SHOWN_TRIAL_COUNTS = 8;

export function ToolCalls({ toolCalls }: { toolCalls: ToolCallsResult }): VNode {
  const { passed, summary, score, cases, passRate, passRateInterval: interval, passHatK = {}, settings } = toolCalls;
  const overTrials = Object.entries(passHatK).slice(1, SHOWN_TRIAL_COUNTS)
    .map(([k, value]): Figure => [`pass^${k}`, decimal(value)]);
  return (
    <>
      <Note tone={passed ? "good" : "bad"}>{summary}</Note>
      <Figures
        figures={[
          passRate !== undefined &&
          ["Pass rate", percent(passRate), interval && `${percent(interval.low)} to ${percent(interval.high)}`],
          ...overTrials,
          [cases ? "Mean score" : "Score", decimal(score)],
          ["Order", settings.order],
          ["Extra calls", settings.extra],
        ]}
      />
      {cases ? <Cases toolCalls={toolCalls} cases={cases} /> : (
        <Card title="Calls">
          <Trace outcome={toolCalls} extra={settings.extra} />
        </Card>
      )}
    </>
  );
}

function Cases({ toolCalls, cases }: { toolCalls: ToolCallsResult; cases: CaseResult[] }): VNode {
  const total = totalOf(toolCalls, "cases");
  const hasTrials = total > (toolCalls.caseCounts?.ids ?? total);
  return (
    <Card title="Cases" hint={total > cases.length ? `${cases.length} of ${total} were stored` : "failures first"}>
      <CaseList
        label="Tool-call cases"
        cases={cases}
        statuses={Object.values(STATUSES)}
        statusOf={(item) => STATUSES[totalOf(item, "forbidden") > 0 ? "forbidden" : item.passed ? "pass" : "fail"]}
        textsOf={({ id, summary, calls, steps }) => [
          id,
          summary,
          ...calls.map(({ tool }) => tool),
          ...steps.flatMap(({ reasons }) => reasons),
        ]}
        headOf={({ id, trial, summary }) => [hasTrials ? `${id}, trial ${trial}` : id, summary]}
      >
        {(item: CaseResult) => (
          <>
            <Note>{item.summary}</Note>
            <Trace outcome={item} extra={(item.settings ?? toolCalls.settings).extra} />
          </>
        )}
      </CaseList>
    </Card>
  );
}
