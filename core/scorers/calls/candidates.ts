import { isLongInteger } from "../../base/values.ts";
import { nfc } from "../../matching/text.ts";
import type { CallRecord } from "../../trials/checked_calls.ts";
import { type Expectation, fits } from "../../cases/calls/expectations.ts";
import { Like } from "../../cases/calls/matchers.ts";
import { bareName } from "../../cases/calls/names.ts";
import { type Positions, WorkLimit } from "./pairing.ts";

/** How often one trace's calls may be compared with expectations. */
const MAX_COMPARISONS = 100_000_000;
/** Up to this many calls of one tool, trying each is quicker than an index. */
const FEW = 32;
/** How many of an expectation's fixed values are tried, to find the one that the fewest calls have. */
const MAX_ANCHORS = 16;

/** A value that every fitting call must have at `path` in its arguments. */
interface Anchor {
  path: string[];
  value: unknown;
}

/** Finds the calls that could satisfy an expectation without trying every call. */
export class Candidates {
  readonly #workLimit = new WorkLimit(MAX_COMPARISONS);
  readonly #byName = new Map<string, number[]>();
  readonly #byValue = new Map<string, Map<unknown, number[]>>();

  constructor(readonly calls: readonly CallRecord[]) {
    calls.forEach(({ tool }, position) => {
      this.#byName.getOrInsert(tool, []).push(position);
      if (bareName(tool) !== tool) this.#byName.getOrInsert(bareName(tool), []).push(position);
    });
  }

  named(tool: string): readonly number[] {
    return this.#byName.get(tool) ?? [];
  }

  /** The calls that fit each expectation. Equal expectations share one list. */
  fitting(expectations: readonly Expectation[]): Positions[] {
    const distinct = new Map<unknown, { expectation: Expectation; positions: Positions }>();
    const searches = expectations.map((expectation) => {
      const positions = this.#narrowest(expectation);
      const key = positions.length > FEW ? JSON.stringify(expectation.written) : expectation;
      if (!distinct.has(key)) {
        this.#workLimit.spend(positions.length);
        distinct.set(key, { expectation, positions });
      }
      return distinct.get(key)!;
    });
    for (const search of distinct.values()) {
      const kept = (search.positions as number[]).filter((at) => fits(search.expectation, this.calls[at]));
      search.positions = kept.length > FEW ? new Int32Array(kept) : kept;
    }
    return searches.map(({ positions }) => positions);
  }

  /** For each value that the expectation fixes, the calls of its tool that have it. Nothing when the calls are few. */
  *sharingValues({ written: { tool }, args }: Expectation): Generator<readonly number[]> {
    if (this.named(tool).length <= FEW) return;
    const anchors: Anchor[] = [];
    for (const { name, test, mayBeMissing } of args) {
      if (!mayBeMissing && test instanceof Like) collectAnchors(test.expected, [name], anchors);
    }
    for (const { path, value } of anchors) yield this.#indexOf(tool, path).get(comparable(value)) ?? [];
  }

  #narrowest(expectation: Expectation): readonly number[] {
    let best = this.named(expectation.written.tool);
    for (const positions of this.sharingValues(expectation)) {
      if (positions.length < best.length) best = positions;
      if (best.length <= 1) break;
    }
    return best;
  }

  #indexOf(tool: string, path: readonly string[]): Map<unknown, number[]> {
    return this.#byValue.getOrInsertComputed(JSON.stringify([tool, path]), () => {
      this.#workLimit.spend(this.named(tool).length);
      const step = (parent: unknown, key: string): unknown => (parent as never)?.[key];
      return Map.groupBy(this.named(tool), (at) => comparable(path.reduce(step, this.calls[at].args)));
    });
  }
}

/** Leaves out what can be equal without being identical: huge numbers, and keys that Unicode spells two ways. */
function collectAnchors(value: unknown, path: string[], anchors: Anchor[]): void {
  if (anchors.length === MAX_ANCHORS) return;
  if (typeof value !== "object") {
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) anchors.push({ path, value });
  } else if (value !== null && !isLongInteger(value)) {
    for (const [key, inner] of Object.entries(value)) {
      if (/^[ -~]*$/.test(key)) collectAnchors(inner, [...path, key], anchors);
    }
  }
}

function comparable(value: unknown): unknown {
  return typeof value === "string" ? nfc(value) : value;
}
