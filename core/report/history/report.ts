import { type Block, deciding, figure, heading, left, note, right, table } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { amountText, count, decimal } from "../../base/text.ts";
import { reason, STAMPS, verdictOf } from "../../base/verdict.ts";
import { sectionName } from "../../suite/report.ts";
import { type History, historyOf, type Track } from "./history.ts";
import type { Point } from "./point.ts";

/** A history informs, and never fails. */
export function historyReport(points: readonly Point[]): Report {
  const history = historyOf(points);
  const verdict = verdictOf([reason("remark", `the history of ${count(history.commits.length, "result")}`)]);
  const blocks = history.tracks.flatMap((track) => [heading(sectionName(track.title)), ...trackBlocks(history, track)]);
  const name = "history";
  return { name, data: history, verdict, document: () => ({ title: name, blocks }), testSuites: () => [] };
}

export function trackBlocks({ commits }: History, { series, changes, metric, broken }: Track): Block[] {
  const changed = changes.some(Boolean) ? [left("cases changed")] : [];
  return [
    ...series.slice(0, 1).map(({ name, values, isBudget }) => {
      const ends = [values.findIndex((value) => value !== null), values.findLastIndex((value) => value !== null)];
      const [from, to] = ends.map((at) => `${formatOf(isBudget)(values[at]!)} at ${commits[at].label}`);
      return note(`${name} went from ${from} to ${to}.`);
    }),
    ...table(
      [left("commit"), left("verdict"), ...series.map(({ name }) => deciding(right(name))), ...changed],
      [...commits.keys()].reverse(),
      (at) => [
        commits[at].label,
        { text: STAMPS[commits[at].status].label, tone: STAMPS[commits[at].status].tone },
        ...series.map(({ values, isBudget }) => figure(values[at], formatOf(isBudget))),
        ...changed.map(() => changes[at]),
      ],
      { label: "Commits, newest first" },
    ),
    ...table(
      [left("case"), deciding(left("broke at")), right(`${metric} before`), right("now")],
      broken,
      ({ id, at, was, now, isEdited }) => [
        id,
        was === null ? "never passed" : commits[at].label + (isEdited ? ", where it was edited" : ""),
        figure(was),
        figure(now),
      ],
      { label: "Cases that broke" },
    ),
  ];
}

export function formatOf(isBudget: boolean | undefined): (value: number) => string {
  return isBudget ? amountText : decimal;
}
