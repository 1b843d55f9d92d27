import { join } from "node:path";
import { cachedInput } from "../peers.ts";
import { jsonLines } from "./sweep_rows.ts";

const times = <Item>(size: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: size }, (_, index) => item(index));

/** For each kind of section, a suite's files for so many queries or cases. Some of the cases fail. */
const SUITES = {
  queries: (size: number) => ({
    "suite.yaml": "retrieval: { qrels: qrels.txt, run: run.txt, queries: queries.jsonl, corpus: corpus.jsonl }",
    "queries.jsonl": jsonLines(times(size, (q) => ({ id: `q${q}`, text: `How do I get a refund on order ${q}?` }))),
    "corpus.jsonl": jsonLines(
      times(20, (d) => ({ id: `d${d}`, text: `Refunds take ${d} days to arrive. `.repeat(20) })),
    ),
    "qrels.txt": times(size, (q) => `q${q} 0 d${q % 13} 2\nq${q} 0 d${13 + q % 7} 1\n`).join(""),
    "run.txt": times(size, (q) => times(10, (rank) => `q${q} Q0 d${(q * 7 + rank * 3) % 20} ${rank} ${10 - rank} r\n`))
      .flat().join(""),
  }),
  "agent cases": (size: number) => ({
    "suite.yaml": "agent: { cases: cases.jsonl }",
    "cases.jsonl": jsonLines(times(size, (index) => {
      const calls = (order: number): object[] => [
        { tool: "find_order", args: { id: index } },
        { tool: "refund", args: { id: order, reason: "charged twice" } },
      ];
      return { id: `case-${index}`, trace: calls(index % 10 ? index : -1), expected: calls(index) };
    })),
  }),
  "golden cases": (size: number) => {
    const outputs = (days: (index: number) => number): string =>
      jsonLines(
        times(size, (index) => ({ id: `case-${index}`, output: `Order ${index} is refunded in ${days(index)} days.` })),
      );
    const checks = [{ type: "contains", value: "30 days" }, { type: "regex", pattern: "^Order \\d+" }];
    return {
      "suite.yaml": "prompts: { golden: golden.jsonl, baseline: baseline.jsonl, candidate: candidate.jsonl }",
      "golden.jsonl": jsonLines(times(size, (index) => ({ id: `case-${index}`, input: `Refund ${index}?`, checks }))),
      "baseline.jsonl": outputs(() => 30),
      "candidate.jsonl": outputs((index) => index % 10 ? 30 : 14),
    };
  },
} satisfies Record<string, (size: number) => Record<string, string>>;

export const SUITE_KINDS = Object.keys(SUITES) as (keyof typeof SUITES)[];

/** The path of a generated suite file. */
export async function generatedSuite(kind: keyof typeof SUITES, size: number): Promise<string> {
  const folder = await cachedInput(`reports-2-${size}-${kind.replace(" ", "-")}`, async (path) => {
    await Deno.mkdir(path, { recursive: true });
    for (const [name, text] of Object.entries(SUITES[kind](size))) await Deno.writeTextFile(join(path, name), text);
  });
  return join(folder, "suite.yaml");
}
