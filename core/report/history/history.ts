import type { Status } from "../../base/verdict.ts";
import type { MetricInfo } from "../../scores/table.ts";
import { NOISE } from "../../stats/basics.ts";
import type { Point, Scores } from "./point.ts";
/** What `--format json` prints of a history, and what its page is drawn from. Everything is oldest first. */
export interface History {
  kind: "history";
  commits: { label: string; file: string; commit?: string; time?: string; status: Status }[];
  /** One for each section and variant of the last result. */
  tracks: Track[];
}

export interface Track {
  title: string;
  /** One value for each commit, and null where it has none. */
  series: { name: string; isBudget?: boolean; values: (number | null)[] }[];
  /** For each commit, how its cases differ from the last ones, such as "2 added". */
  changes: string[];
  /** The cases that score less on `metric` than they once did, or that never passed. Latest first. */
  metric: string;
  broken: Break[];
}

interface Break {
  id: string;
  /** The position of the commit since which it has been no better than now. */
  at: number;
  /** Null if it never passed. */
  was: number | null;
  now: number;
  isEdited: boolean;
}

/** `given` keeps its order unless every point has a time. A commit that was run again counts as its last run. */
export function historyOf(given: readonly Point[]): History {
  const ordered = given.every(({ time }) => time)
    ? given.toSorted((a, b) => Date.parse(a.time!) - Date.parse(b.time!))
    : given;
  const byCommit = new Map(ordered.map((point) => [point.commit ? `${point.name}@${point.commit}` : point, point]));
  const points = [...byCommit.values()];
  const commits = points.map(({ file, commit, time, status }) => {
    const label = commit?.replace(/^([\da-f]{7})[\da-f]{33,}$/, "$1") ?? file;
    return { label, file, commit, time, status };
  });
  const latest = points.findLast(({ scores }) => scores.length > 0)?.scores ?? [];
  const tracks = latest.map(({ section, variant, title, shown, watched }): Track => {
    const scores = points.map(({ scores }) => {
      const ofSection = scores.filter((one) => one.section === section);
      // A lone target may have been renamed, as when its model was changed.
      return title === section && ofSection.length === 1
        ? ofSection[0]
        : ofSection.find((one) => one.variant === variant);
    });
    const valuesOf = (name: string): (number | null)[] =>
      scores.map((one) => one?.means.get(name) ?? NaN).map((value) => Number.isNaN(value) ? null : value);
    return {
      title,
      series: shown.map((metric) => ({ ...metric, values: valuesOf(metric.name) })),
      changes: scores.map((one, at) => changesOf(scores.slice(0, at).findLast(Boolean), one)),
      metric: watched.name,
      broken: breaksIn(scores, watched),
    };
  });
  return { kind: "history", commits, tracks };
}

function changesOf(before: Scores | undefined, after: Scores | undefined): string {
  if (!before || !after) return "";
  const digests = new Map(before.ids.map((id, at) => [id, before.digests[at]]));
  const added = after.ids.filter((id) => !digests.has(id)).length;
  const edited = after.ids.filter((id, at) => digests.get(id) !== after.digests[at]).length - added;
  const removed = before.ids.length + added - after.ids.length;
  return Object.entries({ added, edited, removed }).filter(([, total]) => total > 0)
    .map(([how, total]) => `${total} ${how}`).join(", ");
}

/** Goes back from the last commit to the one at which each case was better. An outage has no value, and is skipped. */
function breaksIn(scores: readonly (Scores | undefined)[], { name, isPassRate, range }: MetricInfo): Break[] {
  const open = new Map<string, Break & { digest: string }>();
  const broken: Break[] = [];
  const last = scores.findLastIndex(Boolean);
  for (let at = last; at >= 0; at--) {
    const { ids = [], digests = [], columns } = scores[at] ?? {};
    columns?.get(name)?.forEach((value, position) => {
      const [id, digest] = [ids[position], digests[position]];
      if (at === last && value < range[1]) open.set(id, { id, at, was: null, now: value, isEdited: false, digest });
      const found = open.get(id);
      if (!found || Number.isNaN(value)) return;
      if (value <= found.now + NOISE) return void Object.assign(found, { at, digest });
      broken.push({ id, at: found.at, was: value, now: found.now, isEdited: digest !== found.digest });
      open.delete(id);
    });
  }
  const neverPassed = isPassRate ? [...open.values()].map(({ digest: _digest, ...rest }) => rest) : [];
  return [...broken, ...neverPassed];
}
