// What differs from the baseline beside the scores: the tools, the set-up, and the cost of answering.

import { someOf } from "../../../base/text.ts";
import { mean } from "../../../stats/basics.ts";
import type { Plan, PlannedTool } from "../plan.ts";
import { toolsOffered } from "../tools.ts";
import { matchesOf, modelIn, plannedIn, profileIn, type Snapshot, valuesIn } from "./snapshot.ts";
import type { USAGE } from "./take_snapshot.ts";

export interface BeforeAndAfter {
  before: number;
  after: number;
}

interface Wording {
  before: string;
  after: string;
}

export interface ToolChange {
  name: string;
  changes: ("added" | "removed" | "reworded" | "schema changed" | "more errors")[];
  /** Present when it holds for only some models, as they have different servers. */
  models?: string[];
  /** Its description, or else its schema, where that changed and both sweeps stored it. */
  wording?: Wording;
  /** Its schema, where the description changed too. */
  schema_wording?: Wording;
  calls: BeforeAndAfter;
  errors: BeforeAndAfter;
}

/** Means over the questions that are unchanged and have the measure on both sides. Null when none has. */
export interface UsageChange extends Record<keyof typeof USAGE, BeforeAndAfter | null> {
  profile: string;
  model: string;
}

function sharedModels(baseline: Snapshot, now: Snapshot): string[] {
  const stored = new Set(baseline.plan.models.map(({ label }) => label));
  return now.plan.models.map(({ label }) => label).filter((label) => stored.has(label));
}

export function toolChanges(baseline: Snapshot, now: Snapshot): ToolChange[] {
  const models = sharedModels(baseline, now);
  const byServer = Map.groupBy(
    models,
    (model) => JSON.stringify([toolsOffered(baseline.plan, model), toolsOffered(now.plan, model)]),
  );
  return [...byServer.values()].flatMap((group) =>
    toolChangesFor(baseline, now, group).map((change) => byServer.size > 1 ? { ...change, models: group } : change)
  );
}

/** `models` had the same tools as each other, on each side. */
function toolChangesFor(baseline: Snapshot, now: Snapshot, models: readonly string[]): ToolChange[] {
  const [stored, offered] = [baseline, now].map(({ plan }) => {
    const tools = toolsOffered(plan, models[0]);
    return tools && new Map(tools.map((tool) => [tool.name, tool]));
  });
  const usedBefore = useOf(baseline, now, models);
  const usedNow = useOf(now, baseline, models);
  const names = new Set([offered, stored, usedNow, usedBefore].flatMap((tools) => [...tools?.keys() ?? []]));
  return [...names].flatMap((name) => {
    const [before, after] = [usedBefore, usedNow].map((used) => used.get(name) ?? { calls: 0, errors: 0 });
    const changes = stored && offered ? definitionChanges(stored.get(name), offered.get(name)) : [];
    // An older baseline lists no tools, but it had those that it called.
    if (!stored && offered && !offered.has(name) && after.calls === 0) changes.push("removed");
    const errorShare = ({ calls, errors }: typeof before): number => errors / Math.max(calls, 1);
    if (errorShare(after) > errorShare(before)) changes.push("more errors");
    if (changes.length === 0) return [];
    const calls = { before: before.calls, after: after.calls };
    const wordingOf = (part: "description_digest" | "schema_digest"): Wording | undefined => {
      const [was, is] = [stored?.get(name)?.[part] ?? "", offered?.get(name)?.[part] ?? ""];
      const [before, after] = [baseline.wordings?.[was], now.wordings?.[is]];
      return was !== is && before !== undefined && after !== undefined ? { before, after } : undefined;
    };
    const [description, schema] = [wordingOf("description_digest"), wordingOf("schema_digest")];
    const wording = description ?? schema;
    const wordings = { ...wording && { wording }, ...description && schema && { schema_wording: schema } };
    return [{ name, changes, ...wordings, calls, errors: { before: before.errors, after: after.errors } }];
  });
}

function definitionChanges(before: PlannedTool | undefined, after: PlannedTool | undefined): ToolChange["changes"] {
  if (!before) return after ? ["added"] : [];
  if (!after) return ["removed"];
  const changes: ToolChange["changes"] = [];
  if (before.description_digest !== after.description_digest) changes.push("reworded");
  if (before.schema_digest !== after.schema_digest) changes.push("schema changed");
  return changes;
}

/** Each tool's calls on one side, in the profiles that the other side has too. */
function useOf(
  side: Snapshot,
  other: Snapshot,
  models: readonly string[],
): Map<string, { calls: number; errors: number }> {
  const used = new Map<string, { calls: number; errors: number }>();
  const profiles = side.profiles.filter(({ name }) => profileIn(other, name));
  const tools = profiles.flatMap((profile) => models.flatMap((label) => modelIn(profile, label)?.tools ?? []));
  for (const { name, calls, errors } of tools) {
    const total = used.getOrInsert(name, { calls: 0, errors: 0 });
    total.calls += calls;
    total.errors += errors;
  }
  return used;
}

type Server = Partial<Pick<Plan, "tools_digest" | "instructions_digest">>;

function serverOf(plan: Plan, label: string): Server {
  const model = plan.models.find((one) => one.label === label)!;
  return model.tools_digest === undefined ? plan : model;
}

export function setupChanges(baseline: Snapshot, now: Snapshot): string[] {
  const [before, after] = [baseline.plan, now.plan];
  const models = after.models.flatMap(({ label, id, digest }) => {
    const stored = before.models.find((model) => model.label === label);
    if (!stored || stored.digest === digest) return [];
    return stored.id === id ? `the settings of ${label} changed` : `${label} was ${stored.id} and is now ${id}`;
  });
  const reworded = after.profiles
    .filter(({ name, prompt_digest }) =>
      profileIn(baseline, name) && plannedIn(baseline, name).prompt_digest !== prompt_digest
    )
    .map(({ name }) => name);
  const changed = (part: keyof Server): string[] =>
    sharedModels(baseline, now).filter((label) => serverOf(before, label)[part] !== serverOf(after, label)[part]);
  return [
    changed("tools_digest").some((label) => !toolsOffered(before, label) || !toolsOffered(after, label)) &&
    "the tools changed, and an older runs file does not record how",
    changed("instructions_digest").length > 0 && "the server's instructions changed",
    reworded.length > 0 && `the system prompt of ${someOf(reworded)} changed`,
    ...models,
    before.run_digest !== after.run_digest && "the temperature or a tool limit changed",
    before.repeats !== after.repeats && `repeats were ${before.repeats} and are now ${after.repeats}`,
  ].filter((text) => text !== false);
}

export function usageChanges(baseline: Snapshot, now: Snapshot): UsageChange[] {
  return now.profiles.flatMap((profile) => {
    const stored = profileIn(baseline, profile.name);
    if (!stored) return [];
    const matches = matchesOf(stored, profile);
    return sharedModels(baseline, now).map((model) => {
      const changeIn = (measure: keyof typeof USAGE): BeforeAndAfter | null => {
        const [was, is] = [stored, profile].map((side) => valuesIn(modelIn(side, model)?.usage, measure));
        const pairs = matches.flatMap((match, position) => {
          const before = match?.isSame ? was?.[match.position] ?? null : null;
          const after = is?.[position] ?? null;
          return before === null || after === null ? [] : [{ before, after }];
        });
        if (pairs.length === 0) return null;
        return { before: mean(pairs.map(({ before }) => before)), after: mean(pairs.map(({ after }) => after)) };
      };
      return {
        profile: profile.name,
        model,
        cost_usd: changeIn("cost_usd"),
        latency_s: changeIn("latency_s"),
        in_tokens: changeIn("in_tokens"),
        out_tokens: changeIn("out_tokens"),
      };
    });
  });
}
