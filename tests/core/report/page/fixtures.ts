import { madeUpRows } from "../../../../scripts/bench/reports/sweep_rows.ts";

export { jsonLines } from "../../../../scripts/bench/reports/sweep_rows.ts";

const asIs = (text) => text;

/** A failing suite with every section. `t` rewrites each text that comes from the user's data. */
export function suiteFiles(t = asIs) {
  const queries = ["q1", "q2", "q3", "q4"].map(t);
  const run = (...ranks) =>
    Object.fromEntries(queries.map((id, index) => [id, ["a", "b", "c"].toSpliced(ranks[index] - 1, 0, "hit")]));
  const call = (tool, args) => ({ tool: t(tool), args });
  const expected = [
    call("find", { [t("email")]: t("a@example.com") }),
    call("refund", { amount: { type: "subset", value: { value: 48, currency: t("USD") } }, note: t("twice") }),
    call("reply", {}),
  ];
  const good = [
    expected[0],
    call("refund", { amount: { value: 48, currency: t("USD") }, note: t("twice") }),
    expected[2],
  ];
  const bad = [expected[0], call("browse", {}), call("refund", { amount: { value: 84, currency: t("USD") } })];
  return {
    "evalsmith.yaml": {
      name: t("support"),
      retrieval: { qrels: "qrels.json", run: "new.json", k: [1, 3] },
      compare: { metric: "mrr", configs: [{ name: t("old"), run: "old.json" }, { name: t("new"), run: "new.json" }] },
      agent: { cases: "cases.json", order: "ordered", extra: "fail" },
      prompts: { golden: "golden.json", baseline: "baseline.json", candidate: "candidate.json" },
      gates: { "recall@3": 0.7, mrr: 0.9 },
    },
    "qrels.json": Object.fromEntries(queries.map((id) => [id, { hit: 1 }])),
    "old.json": run(2, 1, 1, 1),
    "new.json": run(1, 4, 2, 1),
    "cases.json": [{ id: t("polite"), trace: good, expected }, { id: t("overpaid"), trace: bad, expected }],
    "golden.json": [
      { id: t("greeting"), input: t("Say hello"), checks: [{ type: "contains", value: "Hello" }] },
      { id: t("window"), input: t("How long for a refund?"), checks: [{ type: "contains", value: t("30 days") }] },
    ],
    "baseline.json": { [t("greeting")]: t("Hello there"), [t("window")]: `You have ${t("30 days")} to ask.` },
    "candidate.json": { [t("greeting")]: t("Hello there"), [t("window")]: `You have ${t("14 days")} to ask.` },
  };
}

/** The 96 rows of two profiles, four models and twelve questions, with one model error. `t` is as above. */
export function sweepRows(t = asIs) {
  const rows = [...madeUpRows(12, { profiles: ["plain", "strict"] })];
  Object.assign(rows[3], {
    status: "model_error",
    answer: null,
    errors: ["the context is too long"],
    scores: { faithfulness: 1, helpfulness: 1 },
    judging: "off",
    passed: false,
  });
  const perDimension = ["scores", "judge_reasons"];
  const fixed = ["status", "judging", "role"];
  return JSON.parse(JSON.stringify(rows), (key, value) => {
    if (perDimension.includes(key)) {
      return Object.fromEntries(Object.entries(value).map(([name, one]) => [t(name), one]));
    }
    return typeof value === "string" && !fixed.includes(key) ? t(value) : value;
  });
}
