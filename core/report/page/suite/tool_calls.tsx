import type { VNode } from "preact";
import { totalOf } from "../../../base/omitted.ts";
import { caseName } from "../../../sections/agent/describe.ts";
import type { CaseResult, ToolCallsResult } from "../../../sections/agent/result.ts";
import { isForbidden } from "../../../sections/agent/verdict.ts";
import { Card, Figures, Note } from "../parts/basics.tsx";
import { CaseList, type CaseStatus } from "../parts/case_list.tsx";
import { Trace } from "./trace.tsx";

const STATUSES = {
  forbidden: { label: "forbidden call", tone: "bad" },
  fail: { label: "fail", tone: "bad" },
  pass: { label: "pass", tone: "good" },
} satisfies Record<string, CaseStatus>;

export function ToolCalls({ toolCalls }: { toolCalls: ToolCallsResult }): VNode {
  const { cases, settings } = toolCalls;
  return (
    <>
      <Figures figures={[["Order", settings.order], ["Extra calls", settings.extra]]} />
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
  return (
    <Card title="Cases" hint={total > cases.length ? `${cases.length} of ${total} were stored` : "failures first"}>
      <CaseList
        label="Tool-call cases"
        cases={cases}
        statuses={Object.values(STATUSES)}
        statusOf={(item) => STATUSES[isForbidden(item) ? "forbidden" : item.passed ? "pass" : "fail"]}
        textsOf={({ id, summary, calls, steps }) => [
          id,
          summary,
          ...calls.map(({ tool }) => tool),
          ...steps.flatMap(({ reasons }) => reasons),
        ]}
        headOf={(item) => [caseName(item, toolCalls), item.summary]}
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
