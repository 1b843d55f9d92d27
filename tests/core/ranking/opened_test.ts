import { pathSource } from "../../../core/input/source.ts";
import { readQrels } from "../../../core/ranking/records/qrels.ts";
import { assertInputError } from "../../support/assert.ts";

Deno.test("qrels that are refused at their first line are closed", { sanitizeResources: true }, async () => {
  const path = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(path, "```\n" + "q 0 d 1\n".repeat(300_000));
    await assertInputError(() => readQrels(pathSource(path)), /code fence/);
  } finally {
    Deno.removeSync(path);
  }
});
