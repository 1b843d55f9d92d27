// What differs from the baseline beside the scores: the tools, the set-up, and the cost of answering.

import { someOf } from "../../../base/text.ts";
import { mean } from "../../../stats/basics.ts";
import type { Plan } from "../plan.ts";
import { toolsOffered } from "../tools.ts";
import { modelIn, type ModelSnapshot, plannedIn, profileIn, type Snapshot, USAGE, valuesIn } from "./snapshot.ts";

export interface BeforeAndAfter {
  before: number;
  after: number;
}

export interface ToolChange {
  name: string;
  changes: ("added" | "removed" | "reworded" | "schema changed" | "more errors")[];
  /** Present when it holds for only some models, as they have different servers. */
  models?: string[];
  /** Its description and its schema, where they changed and both sweeps stored them. */
  wordings: { of: string; before: string; after: string }[];
  calls: BeforeAndAfter;
  errors: BeforeAndAfter;
}

/** Means over the questions that are unchanged and have the measure on both sides. Null when none has. */
export type UsageChange = { profile: string; model: string } & Record<keyof typeof USAGE, BeforeAndAfter | null>;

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

const PARTS = [
  { key: "description_digest", change: "reworded", suffix: "" },
  { key: "schema_digest", change: "schema changed", suffix: "'s schema" },
] as const;

/** `models` had the same tools as each other, on each side. */
function toolChangesFor(baseline: Snapshot, now: Snapshot, models: readonly string[]): ToolChange[] {
  const [stored, offered] = [baseline, now].map(({ plan }) => toolsOffered(plan, models[0]));
  const [usedBefore, usedNow] = [useOf(baseline, now, models), useOf(now, baseline, models)];
  const names = new Set([offered, stored, usedNow, usedBefore].flatMap((tools = []) => tools.map(({ name }) => name)));
  return [...names].flatMap((name) => {
    const total = (used: typeof usedNow, key: "calls" | "errors"): number =>
      used.reduce((sum, tool) => tool.name === name ? sum + tool[key] : sum, 0);
    const calls = { before: total(usedBefore, "calls"), after: total(usedNow, "calls") };
    const errors = { before: total(usedBefore, "errors"), after: total(usedNow, "errors") };
    const tool: ToolChange = { name, changes: [], wordings: [], calls, errors };
    const [was, is] = [stored, offered].map((tools) => tools?.find((one) => one.name === name));
    if (stored && !was && is) tool.changes.push("added");
    // An older baseline lists no tools, but it had those that it called.
    if (offered && !is && (stored ? was : calls.after === 0)) tool.changes.push("removed");
    for (const { key, change, suffix } of PARTS) {
      if (!was || !is || was[key] === is[key]) continue;
      tool.changes.push(change);
      const [before, after] = [baseline.wordings?.[was[key]], now.wordings?.[is[key]]];
      if (before !== undefined && after !== undefined) tool.wordings.push({ of: name + suffix, before, after });
    }
    if (errorRate(tool, "after") > errorRate(tool, "before")) tool.changes.push("more errors");
    return tool.changes.length > 0 ? tool : [];
  });
}

export function errorRate({ calls, errors }: ToolChange, side: keyof BeforeAndAfter): number {
  return errors[side] / Math.max(calls[side], 1);
}

/** The models' use of tools on one side, in the profiles that the other side has too. */
function useOf(side: Snapshot, other: Snapshot, models: readonly string[]): ModelSnapshot["tools"] {
  const profiles = side.profiles.filter(({ name }) => profileIn(other, name));
  return profiles.flatMap((profile) => models.flatMap((label) => modelIn(profile, label)?.tools ?? []));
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
    const positions = new Map(stored.questions.map(({ id, digest }, position) => [id + digest, position]));
    return sharedModels(baseline, now).map((model) => {
      const changes = Object.keys(USAGE).map((measure) => {
        const [was, is] = [stored, profile].map((side) => valuesIn(modelIn(side, model)?.usage, measure));
        const pairs = profile.questions.map(({ id, digest }, at) => [was?.[positions.get(id + digest) ?? -1], is?.[at]])
          .filter((pair) => pair.every((value) => typeof value === "number"));
        const [before, after] = [0, 1].map((side) => mean(pairs.map((pair) => pair[side]!)));
        return [measure, pairs.length > 0 ? { before, after } : null];
      });
      return { profile: profile.name, model, ...Object.fromEntries(changes) };
    });
  });
}
