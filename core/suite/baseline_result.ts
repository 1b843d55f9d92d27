import { InputError } from "../base/error.ts";
import { readData } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import type { Result } from "./result.ts";
import { storedResult } from "./stored.ts";

export async function readBaselineResult(file: Source): Promise<Result> {
  const result = storedResult(await readData(file));
  if ((result.cases?.plan.shard?.count ?? 1) > 1) {
    throw new InputError(`${file.name}: it is one shard's result. Store the one that evalsmith report merges.`);
  }
  if (!result.live?.targets.some(({ outages }) => outages.length > 0)) return result;
  throw new InputError(
    `${file.name}: a target had an outage in that run, so a drop in the cases it left out would be missed. ` +
      "Store the result of a complete run.",
  );
}
