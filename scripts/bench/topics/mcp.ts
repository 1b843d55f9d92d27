import { featureRow } from "../mcp/features.ts";
import { loadRows, stallRow } from "../mcp/load.ts";
import { COMPARED, comparison, INPUTS, WORKLOADS } from "../mcp/workloads.ts";
import type { Bench } from "../measure.ts";

export const bench: Bench = async function* () {
  yield* loadRows();
  yield await stallRow((await comparison(COMPARED, 5, 30_000)).call, INPUTS);
  for (const workload of WORKLOADS) yield await featureRow(await workload());
};
