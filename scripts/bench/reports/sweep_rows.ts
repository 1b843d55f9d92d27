import type { Plan } from "../../../core/results/runs/plan.ts";
import type { Row } from "../../../core/results/runs/row.ts";
import { Random } from "../../../core/stats/random.ts";
import type { Message } from "../../../core/trials/trial.ts";
import { SUITE_FILES } from "../../../examples/suite_files.ts";

// Deno cannot import one file both as text and as JSON.
const corpus: { id: string; title: string; text: string }[] = JSON.parse(SUITE_FILES["rag/corpus.json"]);
const queries: { id: string; text: string }[] = JSON.parse(SUITE_FILES["rag/queries.json"]);
const qrels: Record<string, object> = JSON.parse(SUITE_FILES["rag/qrels.json"]);

/** `skill` is the chance of finding the right article. */
const MODELS = [
  { label: "large", skill: 0.93, usd: 0.0084, seconds: 3.1 },
  { label: "medium", skill: 0.88, usd: 0.0019, seconds: 1.9 },
  { label: "small", skill: 0.62, usd: 0.00042, seconds: 1.1 },
  { label: "tiny", skill: 0.35, usd: 0.00013, seconds: 0.6 },
];
const CATEGORIES = ["account", "billing", "plans", "data"];
const DIMENSIONS = ["faithfulness", "helpfulness"];

/** The rows of a made-up sweep of four models over the example help centre, the same on every call. */
export function* madeUpRows(questions: number, { profiles = ["support"], repeats = 1 } = {}): Generator<Row> {
  const digests = { prompt_digest: "0", questions_digest: "0", rubric_digest: "0" };
  const sweep: Plan = {
    profiles: profiles.map((name) => ({ name, questions, dimensions: DIMENSIONS, checked: true, ...digests })),
    models: MODELS.map(({ label }) => ({ label, id: `made-up/${label}`, digest: "0" })),
    repeats,
    judge: "made-up/judge",
    gates: [],
    shard: null,
    selection: {},
    run_digest: "0",
    tools_digest: "0",
  };
  const random = new Random(7);
  const word = new Uint32Array(1);
  const chance = (): number => {
    random.fill(word);
    return word[0] / 2 ** 32;
  };
  for (const profile of profiles) {
    for (let index = 0; index < questions; index++) {
      for (let repeat = 1; repeat <= repeats; repeat++) {
        for (const model of MODELS) {
          yield { formatVersion: 1, profile, ...answered(model, index, chance), repeat, sweep };
        }
      }
    }
  }
}

function answered(
  model: typeof MODELS[number],
  index: number,
  chance: () => number,
): Omit<Row, "formatVersion" | "profile" | "repeat" | "sweep"> {
  const query = queries[index % queries.length];
  const [wanted] = Object.keys(qrels[query.id]);
  const isRight = chance() < model.skill;
  const others = corpus.filter(({ id }) => id !== wanted);
  const article = isRight ? corpus.find(({ id }) => id === wanted)! : others[Math.floor(chance() * others.length)];
  const search = { name: "search", arguments: JSON.stringify({ query: query.text }) };
  const found = JSON.stringify([article, ...others.slice(0, 4)]);
  const transcript: Message[] = [
    { role: "system", content: "Answer from the help centre." },
    { role: "user", content: query.text },
    { role: "assistant", content: "", tool_calls: [{ id: "call_1", type: "function", function: search }] },
    { role: "tool", tool_call_id: "call_1", name: "search", content: found, is_error: false },
    { role: "assistant", content: article.text },
  ];
  const reason = isRight ? "It follows the article that was found." : "It answers another question.";
  return {
    model: model.label,
    model_id: `made-up/${model.label}`,
    served_model: `made-up/${model.label}`,
    qid: `q${index + 1}`,
    category: CATEGORIES[Math.floor(index / 3) % CATEGORIES.length],
    question: query.text,
    expectation: `Uses the article ${wanted}.`,
    answer: article.text,
    status: "ok",
    called_any_tool: true,
    n_tool_calls: 1,
    n_tool_errors: 0,
    n_invalid_calls: 0,
    tools_used: ["search"],
    n_iters: 2,
    hit_iteration_cap: false,
    dropped_params: [],
    latency_s: model.seconds * (0.6 + chance()),
    in_tokens: 900 + Math.floor(400 * chance()),
    out_tokens: 60 + Math.floor(80 * chance()),
    cost_usd: model.usd * (0.8 + 0.4 * chance()),
    judge_cost_usd: 0.0006,
    earlier_cost_usd: 0,
    errors: [],
    scores: Object.fromEntries(
      DIMENSIONS.map((name) => [name, Math.floor(isRight ? 4.3 + 1.7 * chance() : 1 + 3 * chance())]),
    ),
    judging: "done",
    judge_reasons: Object.fromEntries(DIMENSIONS.map((name) => [name, reason])),
    judge_replies: [],
    judge_error: null,
    passed: isRight,
    checks: [{ type: "contains", passed: isRight, reason: isRight ? undefined : `does not quote ${wanted}` }],
    expected_calls: null,
    transcript,
    question_index: index,
    checks_digest: "0",
  };
}

export function jsonLines(values: Iterable<unknown>): string {
  return Array.from(values, (value) => `${JSON.stringify(value)}\n`).join("");
}
