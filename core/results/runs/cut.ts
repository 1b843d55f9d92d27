import { cutLists, inOrder, type Room } from "../../base/cut.ts";
import { clip } from "../../base/text.ts";
import type { ProfileSummary } from "./summary.ts";
export function cutProfile(profile: ProfileSummary, { items, characters }: Room): ProfileSummary {
  const cut = cutLists(profile, items, { failures: inOrder, tools: inOrder });
  return {
    ...cut,
    failures: cut.failures.map((failure) => ({ ...failure, reason: clip(failure.reason, characters) })),
    models: cut.models.map((model) => cutLists(model, items, { tools: inOrder, categories: inOrder })),
  };
}
