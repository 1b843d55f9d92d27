import { type Block, caseHeading, heading, left, list, note, status, table } from "../../base/blocks.ts";
import { amountText, clip, dollars } from "../../base/text.ts";
import type { KeptRow } from "./row.ts";
import { summariseRow } from "./row_summary.ts";
const TEXT_LENGTH = 2000;

/** All that is known of each answer to one case. */
export function rowBlocks(rows: readonly KeptRow[]): Block[] {
  if (rows.length === 0) return [];
  const [{ qid, question }] = rows;
  return [
    ...caseHeading(qid, question),
    ...rows.flatMap((row) => {
      const { failure, problem, metrics = {} } = summariseRow(row);
      const name = rows.some(({ repeat }) => repeat > 1) ? `${row.model}, repeat ${row.repeat}` : row.model;
      const scores = Object.entries({ ...metrics, ...row.scores }).filter(([metric]) => !/^(?!recall).*@/.test(metric));
      const reasons = { ...row.reasons, ...row.judge_reasons };
      return [
        ...rows.length > 1 ? [heading(name)] : [],
        note(problem ?? failure ?? "No check failed.", problem ? "warning" : failure ? "bad" : "good"),
        note(`Answer: ${clip(row.answer ?? "none", TEXT_LENGTH)}`),
        ...table([left("passage"), left("text")], row.retrieved ?? [], (hit) => [hit.id ?? "", hit.text ?? ""]),
        ...table([left("call"), left("arguments"), left("result")], callLines(row), (line) => line),
        ...table([left("label"), left("came")], row.snippets ?? [], (one) => [one.text, one.found ? "yes" : "no"]),
        ...table([left("check"), left("status"), left("why")], row.checks, ({ type, passed, reason }) => [
          type,
          passed === null ? "undecided" : status(passed),
          reason ?? "",
        ]),
        ...list(
          scores,
          ([metric, value]) => [`${metric} ${amountText(value ?? NaN)}`, reasons[metric] ?? []].flat().join(": "),
        ),
        ...usageNote(row),
      ];
    }),
  ];
}

function callLines({ trace, transcript }: KeptRow): string[][] {
  if (trace) return trace.map(({ tool, args, result }) => [tool, JSON.stringify(args ?? {}), result ?? ""]);
  const messages = transcript ?? [];
  const results = messages.filter((message) => message.role === "tool");
  return messages.flatMap((message) => message.role === "assistant" ? message.tool_calls ?? [] : [])
    .map((call, index) => [call.function.name, call.function.arguments, results[index]?.content ?? ""]);
}

function usageNote({ in_tokens, out_tokens, latency_s, cost_usd }: KeptRow): Block[] {
  const known = [
    in_tokens !== null && `${in_tokens + (out_tokens ?? 0)} tokens`,
    latency_s !== null && `${amountText(latency_s)} s`,
    cost_usd !== null && dollars(cost_usd),
  ].filter(Boolean);
  return known.length > 0 ? [note(known.join(", "))] : [];
}
