import assert from "node:assert/strict";
import { slicedIntervals } from "../../../../core/report/page/suite/sliced_bootstrap.ts";
import { bootstrapIntervals } from "../../../../core/stats/bootstrap.ts";

const series = [3, 7, 11].map((step) => Float64Array.from({ length: 9001 }, (_, index) => index * step % 101 / 100));

Deno.test("slices give exactly the intervals of one whole bootstrap", async () => {
  assert.deepEqual(await slicedIntervals(series, new AbortController().signal), bootstrapIntervals(series));
});

Deno.test("work that is no longer wanted stops", async () => {
  assert.equal(await slicedIntervals(series, AbortSignal.abort()), undefined);
});
