import { renderJson } from "../../core/report/json.ts";
import { count, printable } from "../../core/base/text.ts";
import { writeAtomically } from "../../core/report/write.ts";
import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";
import { print } from "../terminal.ts";

export const command: CliCommand = {
  define: (command) =>
    command.description("refresh a sweep's prices from OpenRouter's model list")
      .option("--url <url>", "the model list", "https://openrouter.ai/api/v1/models")
      .option("--out <file>", "the file to write", "pricing.json"),

  async run({ url, out }: { url: string; out: string }) {
    const models = await (await import("../../harness/run/spend/price_list.ts")).fetchPriceList(url);
    await writeAtomically(out, renderJson(models));
    print(`wrote ${count(models.length, "tool-capable model")} to ${printable(out)}\n`);
    return EXIT.pass;
  },
};
