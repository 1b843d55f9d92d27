import type { VNode } from "preact";
import type { SweepGate } from "../../../sections/sweep/gates.ts";
import type { Row } from "../../../sections/sweep/row.ts";
import type { ProfileSummary, Summary } from "../../../sections/sweep/summary.ts";
import { dollars } from "../../../sections/sweep/text.ts";
import { count, decimal } from "../../../base/text.ts";
import { Disclosure, type Figure, Figures } from "../parts/basics.tsx";
import { Frame, type Verdict } from "../parts/frame.tsx";
import { GateCard } from "../parts/gate_card.tsx";
import { Answers } from "./answers.tsx";
import { wholeNumber } from "./measures.ts";
import { Profile } from "./profile.tsx";

/** A sweep has a gate for each profile and model, which could fill the first screen. */
const SHOWN_GATES = 8;

export function SweepPage({ summary, rows }: { summary: Summary; rows: readonly Row[] }): VNode {
  const { profiles, tasks, spend, judge, repeats } = summary;
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const gates = summary.gates.toSorted((a, b) => Number(a.passed) - Number(b.passed));
  return (
    <Frame
      name={`Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`}
      verdict={{ ...stampOf(summary), reasons: [summary.reason] }}
      sections={[
        ...profiles.map((profile) => ({
          title: `Profile: ${profile.name}`,
          body: <Profile profile={profile} />,
          failing: gates.some((gate) => gate.profile === profile.name && !gate.passed),
        })),
        { title: "Answers", body: <Answers rows={rows} profiles={profiles} /> },
      ]}
    >
      {gates.length > 0 && <Gates gates={gates.slice(0, SHOWN_GATES)} />}
      {gates.length > SHOWN_GATES && (
        <Disclosure summary={count(gates.length - SHOWN_GATES, "more gate")}>
          {() => <Gates gates={gates.slice(SHOWN_GATES)} />}
        </Disclosure>
      )}
      <Figures
        figures={[
          ...profiles.map(leaderOf),
          ["Tasks finished", wholeNumber(tasks.finished), `of ${wholeNumber(tasks.planned)}`],
          repeats > 1 && ["Repeats", repeats],
          ["Judge", judge ?? "none"],
          [
            "Spend",
            spend.total_usd === null && spend.known_usd > 0
              ? `at least ${dollars(spend.known_usd)}`
              : dollars(spend.total_usd),
          ],
        ]}
      />
    </Frame>
  );
}

function leaderOf({ name, verdict }: ProfileSummary): Figure | undefined {
  if (!verdict) return undefined;
  return verdict.winner === null
    ? [`Ahead on ${name}`, verdict.leader, "within noise"]
    : [`Winner on ${name}`, verdict.winner];
}

function stampOf({ passed, problems, shard }: Summary): Omit<Verdict, "reasons"> {
  if (problems.length > 0) return { label: "INCOMPLETE", tone: "warning" };
  if (!passed) return { label: "FAIL", tone: "bad" };
  return shard ? { label: "PARTIAL", tone: "warning" } : { label: "PASS", tone: "good" };
}

function Gates({ gates }: { gates: readonly SweepGate[] }): VNode {
  return (
    <ul class="gates" aria-label="Gates">
      {gates.map(({ profile, model, metric, actual, threshold, passed, error }, index) => (
        <GateCard
          key={index}
          name={metric}
          value={actual === null ? "–" : decimal(actual)}
          rule={`needs ≥ ${threshold}`}
          passed={passed}
        >
          <p class="muted">{model} on {profile}{error && `: ${error}`}</p>
        </GateCard>
      ))}
    </ul>
  );
}
