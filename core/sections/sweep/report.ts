import { type Block, heading, left, list, note, right, status, table } from "../../base/blocks.ts";
import type { Report, TestSuite } from "../../base/report.ts";
import { count, decimal, percent, pText, range, signed } from "../../base/text.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import { gateFailure } from "../../suite/verdict.ts";
import type { SweepGate } from "./gates.ts";
import type { ProfileSummary, Summary } from "./summary.ts";
import { dollars } from "./text.ts";

const NAME = "sweep";
const ALL = { limit: Infinity };

/** Every format but the page, which also needs the rows. */
export function sweepReport(summary: Summary): Report {
  return {
    name: NAME,
    data: summary,
    document: () => ({
      title: NAME,
      blocks: [
        overview(summary),
        ...summary.profiles.flatMap(profileBlocks),
        ...gateBlocks(summary.gates),
        { kind: "verdict", passed: summary.passed, reason: summary.reason },
      ],
    }),
    testSuites: () => testSuites(summary),
  };
}

function overview({ tasks, judge, repeats, spend }: Summary): Block {
  const spent = spend.total_usd === null && spend.known_usd > 0
    ? `at least ${dollars(spend.known_usd)}`
    : dollars(spend.total_usd);
  return note(
    `${tasks.finished} of ${count(tasks.planned, "task")} finished, ${count(repeats, "repeat")}; ` +
      `${judge === null ? "no judge" : `judged by ${judge}`}; spend ${spent}.`,
  );
}

function orDash<Value>(value: Value | null, show: (value: Value) => string): string {
  return value === null ? "-" : show(value);
}

function withInterval({ mean, low, high }: Interval): string {
  return `${mean.toFixed(2)} [${low.toFixed(2)}, ${high.toFixed(2)}]`;
}

function profileBlocks({ name, questions, dimensions, metric, models, verdict, warnings }: ProfileSummary): Block[] {
  const seconds = (value: number | null): string => orDash(value, (time) => time.toFixed(2));
  const tokens = (value: number | null): string => orDash(value, (amount) => amount.toFixed(0));
  return [
    heading(`Profile ${name}: ${count(questions, "question")}`),
    ...table(
      [left("model"), right("score [95% interval]"), ...dimensions.map(right), right("judged")],
      metric === "score" ? models : [],
      (standing) => [
        standing.model,
        orDash(standing.score, withInterval),
        ...dimensions.map((dimension) => orDash(standing.dimensions[dimension], withInterval)),
        `${standing.judged}/${standing.planned}`,
      ],
      ALL,
    ),
    ...table(
      [
        left("model"),
        ...["answered", "tool use", "pass rate", "p50/p95 s", "tokens in/out", "cost/question"].map(right),
      ],
      models,
      (standing) => [
        standing.model,
        `${standing.answered}/${standing.planned}`,
        orDash(standing.tool_use_rate, percent),
        orDash(standing.pass_rate, withInterval),
        `${seconds(standing.latency_p50_s)}/${seconds(standing.latency_p95_s)}`,
        `${tokens(standing.in_tokens)}/${tokens(standing.out_tokens)}`,
        dollars(standing.cost_usd),
      ],
      ALL,
    ),
    ...table(
      [left("pair"), right("gap"), right("95% interval"), right("p (Holm)"), right("questions"), left("verdict")],
      verdict && models.length > 2 ? verdict.pairs.filter(({ a }) => a === verdict.leader) : [],
      (pair) => [
        `${pair.a} vs ${pair.b}`,
        signed(pair.delta.mean),
        range(pair.delta),
        pText(pair.pValue),
        String(pair.questions),
        pair.significant ? { text: "significant", tone: "good" } : { text: "cannot tell", tone: "warning" },
      ],
    ),
    ...verdict ? [note(verdict.summary, verdict.winner === null ? "warning" : "good")] : [],
    ...metric === null ? [note("No answer was judged or checked, so the models are not ranked.", "warning")] : [],
    ...list(warnings, String, ALL),
  ];
}

function gateBlocks(gates: readonly SweepGate[]): Block[] {
  return gates.length === 0 ? [] : [
    heading("Gates"),
    ...table(
      [left("profile"), left("model"), left("metric"), right("actual"), right("threshold"), left("status")],
      gates,
      (gate) => [
        gate.profile,
        gate.model,
        gate.metric,
        orDash(gate.actual, decimal),
        decimal(gate.threshold),
        gate.error ? { text: "ERROR", tone: "bad" } : status(gate.passed),
      ],
      ALL,
    ),
  ];
}

function testSuites({ complete, problems, profiles, gates }: Summary): TestSuite[] {
  // A gate's problem has its own case below.
  const isSound = complete && problems.length === gates.filter(({ error }) => error).length;
  return [
    { name: NAME, cases: [{ name: "every task finished", error: isSound ? undefined : problems[0] }] },
    {
      name: "profiles",
      cases: profiles.map(({ name, verdict, warnings }) => ({
        name,
        output: [...verdict ? [verdict.summary] : [], ...warnings].join("\n"),
      })),
    },
    {
      name: "gates",
      cases: gates.map((gate) => ({
        name: `${gate.model} on ${gate.profile}: ${gate.metric} >= ${gate.threshold}`,
        error: gate.error,
        failure: gate.passed || gate.error ? undefined : gateFailure({ ...gate, actual: gate.actual! }),
      })),
    },
  ];
}
