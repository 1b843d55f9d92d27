// The rows of a sweep, or of a suite's own `cases`, as the page's cases.

import { amountText, count, decimal, dollars } from "../../base/text.ts";
import { tagsOf } from "../../input/tags.ts";
import { aroundSnippet } from "../../matching/around.ts";
import { callsOf, type KnownCall } from "../../results/runs/call_records.ts";
import type { KeptRow } from "../../results/runs/row.ts";
import type { ProfileSummary } from "../../results/runs/summary.ts";
import type { TrialTurn } from "../../trials/trial.ts";
import { type OutlineSection, rowKey } from "../outline/model.ts";
import {
  type Answer,
  type Cases,
  checked,
  type Entry,
  failedCall,
  FORBIDDEN,
  type Part,
  wholeNumber,
} from "./model.ts";

const STATUSES: Record<string, (row: KeptRow) => unknown> = {
  "not judged": ({ judging }) => judging === "pending" || judging === "unusable",
  "no tool called": ({ status, called_any_tool }) => status === "ok" && !called_any_tool,
  "a label never returned": ({ context_recall }) => (context_recall ?? 1) < 1,
  "a turn failed": ({ turns }) => turns?.some(({ passed }) => passed === false),
  "wrong end state": ({ verify }) => verify?.some(({ passed }) => !passed),
  "replayed": ({ n_replayed }) => n_replayed,
  "hit the iteration cap": ({ hit_iteration_cap }) => hit_iteration_cap,
};

export function rowCases(profile: ProfileSummary & { rows: KeptRow[] }, { metrics, rowValues }: OutlineSection): Cases {
  const { models, verdict, failures, questions, rows } = profile;
  const failuresOf = Map.groupBy(failures, ({ qid }) => qid);
  const ordered = rows.toSorted((a, b) => a.question_index - b.question_index || a.repeat - b.repeat);
  const cases = [...Map.groupBy(ordered, ({ qid }) => qid)].map(([id, members]) => {
    const [{ question, turns, expectation, category, tags = [] }] = members;
    const answerOf = (row: KeptRow): Answer => {
      const { reason, blame } = failuresOf.get(id)?.find(({ model }) => model === row.model) ?? {};
      const values = rowValues![rowKey(row)]?.map((value, at) => [metrics![at].name, value]) ?? [];
      const why = row.status === "infra_error" ? row.errors.at(-1) : blame ? `Blame: ${blame}. ${reason}` : reason;
      return { ...rowAnswer(row), values: Object.fromEntries(values), why: () => why };
    };
    const input = turns?.[0]?.question ?? question;
    const notes = expectation ? [`Expectation: ${expectation}`] : [];
    return { id, input, tags: tagsOf({ tags, category }), notes, answers: members.map(answerOf) };
  });
  const total = profile.omitted?.rows ? questions : cases.length;
  // Of a sweep's baseline, only the text is kept.
  const stored = (was: KeptRow): Partial<Answer> =>
    was.status ? rowAnswer(was) : { parts: () => [{ output: was.answer }] };
  return { targets: models.map(({ model }) => model), pairs: verdict?.pairs, cases, total, stored };
}

function rowAnswer(row: KeptRow): Answer {
  const { model: target, repeat, status, passed } = row;
  const error = { text: status.replace("_", " "), tone: status === "infra_error" ? "warning" : "bad" } as const;
  const failed = callsOf(row).filter(({ outcome }) => outcome !== "ok");
  const isForbidden = (row.forbidden_calls ?? row.expected_calls?.forbidden)?.length;
  return {
    target,
    repeat,
    passed,
    values: row.metrics ?? {},
    fault: isForbidden ? FORBIDDEN : status === "ok" ? undefined : error,
    statuses: [
      ...Object.keys(STATUSES).filter((name) => STATUSES[name](row)),
      ...failed.map(({ tool }) => failedCall(tool)),
    ],
    parts: () => partsOf(row),
  };
}

function partsOf(row: KeptRow): Part[] {
  const { turns = [], verify = [], latency_s, in_tokens, out_tokens, cost_usd, n_replayed } = row;
  const facts = [
    row.served_model !== null && row.served_model !== row.model_id && `served by ${row.served_model}`,
    row.n_tool_calls > 0 && count(row.n_tool_calls, "tool call"),
    latency_s !== null && `${amountText(latency_s)} s`,
    in_tokens !== null && out_tokens !== null && `${wholeNumber(in_tokens)} tokens in, ${wholeNumber(out_tokens)} out`,
    cost_usd !== null && !n_replayed && dollars(cost_usd),
    n_replayed && `${n_replayed} of ${count(row.n_iters, "reply", "replies")} replayed from a recording`,
    row.hit_iteration_cap && "hit the iteration cap",
  ].filter((fact) => typeof fact === "string");
  // The row's checks also list its turns and `verify` calls, which are shown in full.
  const apart = [...turns.map((_, index) => `turn ${index + 1}`), ...verify.map(({ tool }) => `verify ${tool}`)];
  const whole = partOf({ ...row, checks: row.checks.filter(({ type }) => !apart.includes(type)) }, row);
  return [
    { facts },
    ...turns.map((turn, index) => ({ ...partOf(turn, row), title: `Turn ${index + 1}`, input: turn.question })),
    {
      ...whole,
      ...turns.length > 0 && { output: undefined, passages: undefined },
      checks: [...whole.checks!, ...marksOf(row)],
      steps: row.transcript ? transcriptSteps(row) : turns.length > 0 ? [] : whole.steps,
    },
  ];
}

function partOf({ answer, checks, expected_calls: calls, retrieved, trace = [] }: TrialTurn, row: KeptRow): Part {
  // A trace without results would only repeat the table of calls.
  const shown = calls?.calls && !trace.some(({ result }) => result) ? [] : trace;
  return {
    output: answer,
    passages: retrieved && passagesOf(retrieved, row),
    checks: [
      ...checks.map(({ type, passed, reason }) => checked(passed, reason?.replace(`${type}: `, ""), type)),
      ...calls ? [checked(calls.passed, calls.summary, "expected calls")] : [],
    ],
    // The earliest rows lack the lists.
    calls: calls?.steps && calls.calls ? calls : undefined,
    steps: shown.flatMap(({ tool, args, rawArgs, result, error }) => [
      { name: `call of ${tool}`, text: rawArgs ?? JSON.stringify(args ?? {}) },
      ...result || error ? [resultStep({ tool, outcome: error ? "error" : "ok" }, result)] : [],
    ]),
  };
}

function marksOf(row: KeptRow): Entry[] {
  const { errors, scores, judge_reasons: reasons, judging, verify = [], snippets = [], metrics = {} } = row;
  const judged = Object.entries(scores).filter(([, score]) => score !== null);
  // The scorers' metrics. Those with a cutoff are many, and the grid shows them.
  const own = Object.keys({ ...metrics, ...row.reasons }).filter((name) => !name.includes("@"));
  const unjudged = [
    checked(null, row.judge_error ?? "The run stopped first.", "judge"),
    ...row.judge_replies.map((text) => ({ name: "the judge's reply", text })),
  ];
  return [
    ...errors.map((text): Entry => ({ badge: "error", tone: "bad", text })),
    ...judged.map(([name, score]): Entry => ({
      badge: `${score} of 5`,
      tone: score! >= 4 ? "good" : score! >= 3 ? "warning" : "bad",
      name,
      text: Object.hasOwn(reasons, name) ? reasons[name] : undefined,
    })),
    ...judging === "pending" || judging === "unusable" ? unjudged : [],
    ...own.map((name) => ({ badge: name in metrics ? decimal(metrics[name]) : "", name, text: row.reasons?.[name] })),
    ...verify.flatMap(({ tool, args, passed, reasons, result }) => [
      checked(passed, [`${tool} ${JSON.stringify(args)}`, ...reasons].join("\n"), "end state"),
      ...result ? [resultStep({ tool, outcome: result.is_error ? "error" : "ok" }, result.text)] : [],
    ]),
    // After an outage nothing is known of the snippets.
    ...(typeof row.context_recall === "number" ? snippets : []).map(({ text, found }): Entry => (
      { badge: found ? "returned" : "not returned", tone: found ? "good" : "warning", name: "snippet", text }
    )),
  ];
}

function passagesOf(retrieved: NonNullable<KeptRow["retrieved"]>, row: KeptRow): Part["passages"] {
  const labels = row.definition?.relevant_ids ?? [];
  const grades = new Map(Array.isArray(labels) ? labels.map((id) => [String(id), 1]) : Object.entries(labels));
  const top = retrieved.map(({ id, doc, text }, index) => {
    const found = text && row.snippets?.map((snippet) => aroundSnippet(text, snippet.text, 200)).filter(Boolean);
    const around = found ? found.find((one) => !one!.cut) ?? found[0] : undefined;
    const grade = grades.get(doc ?? id ?? "") ?? grades.get(id ?? "") ?? (around && !around.cut ? 1 : null);
    return { id: doc ?? id ?? `#${index + 1}`, chunk: doc && id, grade, excerpt: text, around };
  });
  const missed = [...grades].filter(([id, grade]) => grade > 0 && !top.some((hit) => [hit.id, hit.chunk].includes(id)));
  return { top, missed: missed.map(([id, grade]) => ({ id, grade, rank: null })) };
}

function transcriptSteps(row: KeptRow): Entry[] {
  const results = row.transcript!.filter(({ role }) => role === "tool");
  // A server may take arguments that do not fit its schema, so only the row's own record knows every failure.
  const calls = callsOf(row.calls?.length === results.length ? row : { ...row, calls: undefined, trace: undefined });
  return row.transcript!.flatMap((message): Entry[] => {
    if (message.role === "tool") return [resultStep(calls[results.indexOf(message)], message.content)];
    const made = message.role === "assistant" ? message.tool_calls ?? [] : [];
    return [
      ...message.content ? [{ name: message.role, text: message.content }] : [],
      ...made.map(({ function: call }) => ({ name: `call of ${call.name}`, text: call.arguments })),
    ];
  });
}

function resultStep({ tool, outcome, seconds, cut, size }: KnownCall, text: string | undefined): Entry {
  const facts = [seconds && `${wholeNumber(seconds * 1000)} ms`, cut && `cut from ${wholeNumber(size!)} characters`];
  const fault = outcome !== "ok" && { badge: outcome.replace("_", " "), tone: "bad" as const };
  return { name: `result of ${tool}`, ...fault, remark: facts.filter(Boolean).join(" · "), text };
}
