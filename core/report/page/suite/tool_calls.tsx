import type { VNode } from "preact";
import { totalOf } from "../../../base/omitted.ts";
import { caseName } from "../../../results/agent/describe.ts";
import type { CaseResult, ToolCallsResult } from "../../../results/agent/result.ts";
import { isForbidden } from "../../../results/agent/verdict.ts";
import { Card, Note } from "../parts/basics.tsx";
import { CaseList, type CaseStatus } from "../parts/case_list.tsx";
import { storedHint } from "../parts/words.ts";
import { Trace, traceTexts } from "./trace.tsx";

const STATUSES = {
  forbidden: { label: "forbidden call", tone: "bad", within: "fail" },
  fail: { label: "fail", tone: "bad" },
  pass: { label: "pass", tone: "good" },
} satisfies Record<string, CaseStatus>;

export function ToolCalls({ toolCalls }: { toolCalls: ToolCallsResult }): VNode {
  const { cases, settings } = toolCalls;
  return (
    <>
      {cases ? <Cases toolCalls={toolCalls} cases={cases} /> : (
        <Card title="Calls">
          <Trace outcome={toolCalls} extra={settings.extra} />
        </Card>
      )}
      <Note>Checked with order: {settings.order}, and extra calls: {settings.extra}.</Note>
    </>
  );
}

function Cases({ toolCalls, cases }: { toolCalls: ToolCallsResult; cases: CaseResult[] }): VNode {
  const total = totalOf(toolCalls, "cases");
  return (
    <Card title="Cases" hint={storedHint(cases.length, total) ?? "failures first"}>
      <CaseList<CaseResult>
        view="agent"
        label="Tool-call cases"
        cases={cases}
        statuses={Object.values(STATUSES)}
        statusOf={(item) => STATUSES[isForbidden(item) ? "forbidden" : item.passed ? "pass" : "fail"]}
        pathOf={({ id, trial }) => [id, String(trial)]}
        nameOf={(item) => caseName(item, toolCalls)}
        textsOf={traceTexts}
        gistOf={({ summary }) => [summary]}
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
