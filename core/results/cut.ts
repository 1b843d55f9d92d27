// Shortens a result for an MCP client. No count, mean or verdict changes.
import type { Capped } from "../base/omitted.ts";
import { clip } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import type { Slice } from "../scores/slices.ts";
import type { Outcome } from "../trials/checked_calls.ts";
import type { CaseResult } from "./agent/result.ts";
import type { ComparisonResult } from "./compare/result.ts";
import { CASE_STATUSES, type PromptCase } from "./prompts/result.ts";
import type { RetrievalResult } from "./retrieval/result.ts";
import { headlineMetric } from "./retrieval/scores.ts";
import type { KeptRow } from "./runs/row.ts";

/** How much of a result is kept: the items of each list, and the characters of each text in them. */
export interface Room {
  items: number;
  characters: number;
}

type Fields = Capped & Record<string, unknown>;

/** Gives a number that is lowest for a list's worst items. `owner` holds the list. */
type Rank = (item: never, owner: never) => number;

const inOrder: Rank = () => 0;
const byPassing: Rank = ({ passed }: { passed: boolean | null }) => Number(passed !== false);

/** Ids are short, and still say where to look when no case fits. */
const ID_LISTS = [
  "regressions",
  "improvements",
  "newFailures",
  "failingOnBoth",
  "flaky",
  "undecided",
  "missingFromBaseline",
  "missingFromCandidate",
  "notInGolden",
];
const FEWEST_IDS = 10;

/** These are cut only where a gate on every tag has made many. */
const GATE_LISTS = ["gates", "changes"];
const FEWEST_GATES = 20;

const ORDERED_LISTS = [
  ...ID_LISTS,
  ...["skippedQueries", "strays", "missingFromRun", "emptyInRun", "pairs", "movers", "disagreements"],
  ...["unexpected", "forbidden", "mismatches", "failures", "newlyFailed", "retrieved", "tools", "categories"],
  ...["losses", "caseLosses", "newlyFailing", "unpaired", "reasons", "errors"],
];

/** The lists that grow with the input, by their key. */
const LISTS = new Map<string, Rank>([
  ...ORDERED_LISTS.map((key) => [key, inOrder] as const),
  ["perQuery", queryRank],
  ["perCase", ({ status }: PromptCase) => CASE_STATUSES.indexOf(status)],
  ["cases", (one: CaseResult) => one.forbidden?.length ? -1 : Number(one.passed) + one.score],
  ["rows", (row: KeptRow) => row.status === "ok" ? Number(row.passed !== false) : 0],
  ["slices", ({ value }: Slice) => value],
  ...GATE_LISTS.map((key) => [key, byPassing] as const),
  ["samples", byPassing],
  ["steps", byPassing],
  ["calls", callRank],
]);

/** These say what was run, and hold users' own keys. */
const KEPT_WHOLE = ["plan", "settings", "metrics", "scores", "targets", "omitted"];

/** Only a later run or the page reads these. A failure's reason says what an assistant needs of them. */
const LEFT_OUT = ["definition", "labels", "fallen", "around", "trace", "transcript", "expected_calls", "toReview"];

/** Rankings are far larger than scores, so only one query keeps its ranking per `CHARACTERS_PER_RANKING` of room. */
const EVIDENCE = ["top", "missed", "evidence"];
const CHARACTERS_PER_RANKING = 250;

/** There is a pass^k for each k up to the number of trials, which may be thousands. */
const LARGEST_K = 100;

/** Each long list keeps its worst items, worst first, and the `omitted` beside it counts the rest. */
export function cut<Value>(value: Value, room: Room, isInItem = false): Value {
  if (typeof value === "string") return (isInItem ? cutText(value, room) : value) as Value;
  if (Array.isArray(value)) return value.map((item) => cut(item, room, isInItem)) as Value;
  if (!isRecord(value)) return value;
  const fields: Fields = { ...value };
  for (const [key, field] of Object.entries(value)) {
    if (KEPT_WHOLE.includes(key)) continue;
    if (LEFT_OUT.includes(key) && typeof field === "object") delete fields[key];
    else if (key === "args") fields[key] = isRecord(field) ? cutArguments(field, room) : field;
    else if (key === "passHatK") fields[key] = Object.fromEntries(Object.entries(field ?? {}).slice(0, LARGEST_K));
    else if (Array.isArray(field) && LISTS.has(key)) cutList(fields, key, room, isInItem);
    else fields[key] = cut(field, room, isInItem);
  }
  return fields as Value;
}

function cutList(owner: Fields, key: string, room: Room, isInItem: boolean): void {
  const list = owner[key] as never[];
  const fewest = GATE_LISTS.includes(key) ? FEWEST_GATES : ID_LISTS.includes(key) && !isInItem ? FEWEST_IDS : 0;
  const most = Math.max(fewest, isInItem ? Math.min(room.items, fewOf(room)) : room.items);
  const ranks = list.map((item) => LISTS.get(key)!(item, owner as never));
  const worstFirst = [...list.keys()].sort((a, b) => ranks[a] - ranks[b]);
  const withEvidence = new Set(worstFirst.slice(0, room.characters / CHARACTERS_PER_RANKING));
  const kept = list.length > most ? worstFirst.slice(0, most) : [...list.keys()];
  owner[key] = kept.map((at) => {
    const keepsEvidence = withEvidence.has(at) || ranks[at] === -Infinity;
    return cut(keepsEvidence ? list[at] : withoutEvidence(list[at]), room, true);
  });
  if (list.length > most) owner.omitted = { ...owner.omitted, [key]: (owner.omitted?.[key] ?? 0) + list.length - most };
}

function withoutEvidence(item: unknown): unknown {
  return isRecord(item) ? Object.fromEntries(Object.entries(item).filter(([key]) => !EVIDENCE.includes(key))) : item;
}

type Query = RetrievalResult["perQuery"][number] | ComparisonResult["perQuery"][number];

const headlines = new WeakMap<RetrievalResult, string>();

function queryRank(query: Query, owner: RetrievalResult): number {
  if (query.queryId === owner.explain) return -Infinity;
  return "values" in query ? query.values[0] : query.metrics[headlines.getOrInsertComputed(owner, headlineMetric)];
}

/** The calls to keep are those that the other lists point at. */
function callRank({ index }: { index: number }, { forbidden = [], steps = [], unexpected = [] }: Outcome): number {
  const pointers = [
    forbidden.some((call) => call.index === index),
    steps.some(({ nearestIndex }) => nearestIndex === index),
    unexpected.some((call) => call.index === index),
    true,
  ];
  return pointers.indexOf(true);
}

function cutText(text: string, { characters }: Room): string {
  if (text.length <= characters) return text;
  return `${clip(text, characters)} (${text.length - characters} more characters)`;
}

/** How many parts of one item are kept, such as its reasons or samples. */
function fewOf({ characters }: Room): number {
  return Math.ceil(characters / 50);
}

/** An argument that is too long becomes the start of its JSON text. */
function cutArguments(args: Record<string, unknown>, room: Room): Record<string, unknown> {
  const entries = Object.entries(args);
  const few = 2 * fewOf(room);
  const kept = entries.slice(0, few).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return [cutText(name, room), text.length > room.characters ? cutText(text, room) : value];
  });
  return Object.fromEntries(entries.length > few ? [...kept, ["…", `${entries.length - few} more`]] : kept);
}
