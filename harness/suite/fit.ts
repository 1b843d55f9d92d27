import { InputError, quote } from "../../core/base/error.ts";
import { someOf } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { demandsIn, needsContext } from "../../core/cases/case.ts";
import type { LiveOptions } from "../run/settings.ts";
import { description, type Profile, requireInput, type Target } from "../run/work.ts";
/** Refuses, before any call, a target that cannot give what the cases check or what the run must know. */
export function requireFit(target: Target, { cases, file, reading }: Profile, { live, maxCost }: LiveOptions): void {
  const refuse = (what: string, remedy: string): never => {
    throw new InputError(`${file}: ${what}, and ${description(target)} ${remedy}.`);
  };
  const blank = cases.filter(requireInput).map(({ id }) => quote(id));
  if (blank.length > 0) {
    throw new InputError(`${file}: a target has nothing to ask for ${someOf(blank)}. Give each case an input.`);
  }
  const hasTools = target.kind === "model" && target.mcp !== undefined;
  if (!hasTools && cases.some(({ verify }) => verify)) {
    refuse("verify needs a model's MCP server", "has none. Add mcp, or remove it");
  }
  if (target.kind === "file" || hasTools) return;
  if (live && maxCost !== undefined && target.kind !== "model") {
    throw new InputError(
      `--max-cost needs every cost to be known, and that of ${target.id} is not known before it has run. Use --fail-over cost_usd.`,
    );
  }
  if (target.kind === "command") return;

  const { pick, context } = target.kind === "model" ? { pick: undefined, ...target.templates } : target.written;
  const paths = isRecord(pick) ? pick : {};
  if (cases.some(needsContext) && !(context ?? paths.context ?? paths.retrieved ?? paths.trace ?? reading?.gives)) {
    const remedy = target.kind === "model" ? 'context: "{{input.passages}}"' : "context: with their path in the reply";
    refuse("the check grounded needs passages", `names none. Add ${remedy}`);
  }
  if (target.kind === "model" && !reading?.gives && cases.some((one) => demandsIn(one).some(({ calls }) => calls))) {
    refuse("the cases check calls", "has no tools. Add mcp");
  }
}
