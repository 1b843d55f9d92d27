import assert from "node:assert/strict";
import * as fc from "fast-check";
import { callRows } from "../../../../core/report/page/cases/calls.tsx";
import { SEEDED } from "../../../support/assert.ts";

const calls = [0, 1, 2, 3, 4].map((index) => ({ index }));

Deno.test("other calls stand between the pairs, where the trace made them", () => {
  const steps = [{ index: 2, nearestIndex: 3 }, { index: 0, matchedIndex: 1 }, { index: 1 }];
  const rows = callRows({ steps, calls }).map(({ step, call }) => `${step?.index ?? "-"}:${call?.index ?? "-"}`);
  assert.deepEqual(rows, ["-:0", "0:1", "1:-", "-:2", "2:3", "-:4"]);
});

Deno.test("no step and no call is lost, whatever the pairing", async () => {
  await fc.assert(
    fc.property(fc.array(fc.option(fc.nat(6), { nil: undefined })), (nearest) => {
      const steps = nearest.map((nearestIndex, index) => ({ index, nearestIndex }));
      const rows = callRows({ steps, calls });
      assert.deepEqual(rows.flatMap(({ step }) => step ?? []), steps);
      assert.deepEqual(new Set(rows.flatMap(({ call }) => call ?? [])), new Set(calls));
    }),
    SEEDED,
  );
});
