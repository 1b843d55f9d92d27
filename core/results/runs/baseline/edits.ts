import { compileCase } from "../../../cases/case.ts";
import { mapGuarded } from "../../../matching/guard.ts";
import { isMeasure, parseMeasure } from "../../../ranking/measure.ts";
import { regraded } from "../../../scorers/grade.ts";
import { editsIn } from "../../../scores/baseline/pairing.ts";
import type { KeptRow, Row } from "../row.ts";
import type { Collected } from "../row_index.ts";
import { summariseRow } from "../row_summary.ts";
import { rowTables, valuesOver } from "../scores.ts";
import { pairingsWith } from "./compare.ts";
import { type Baseline, plannedIn, profileIn } from "./snapshot.ts";

/** Gives a row's scores on the baseline's version of its question, if that was edited and can be scored. */
type Rescorer = (row: KeptRow) => Promise<Row["as_baseline"]>;

/** Gives nothing when no question was edited. */
export function rescorerFor(baseline: Baseline | undefined, now: Collected): Rescorer | undefined {
  if (typeof baseline !== "object") return undefined;
  const edits = new Map(
    pairingsWith(baseline, rowTables(now)).map((pairing) => {
      const { name } = pairing.after;
      const questions = new Map(profileIn(baseline, name)!.questions.map((one) => [one.id, one]));
      return [name, new Map(editsIn(pairing).entries().map(([id, was]) => [id, questions.get(was)]))];
    }),
  );
  if (edits.values().every(({ size }) => size === 0)) return undefined;

  return async (row) => {
    const was = edits.get(row.profile)?.get(row.qid);
    if (!was?.definition || row.status === "infra_error") return undefined;
    const profile = plannedIn(baseline, row.profile);
    const asked = await compileCase({ id: row.qid, input: row.question }, was.definition);
    const measures = profile.metrics?.filter(isMeasure).map(parseMeasure) ?? [];
    const scorers = row.checks.filter(({ by_scorer }) => by_scorer).map(({ type }) => type);
    const [trial] = mapGuarded([row], () => regraded(asked, row, row.definition, { measures, scorers }));
    // The judge's scores were given by today's expectation.
    const scores = (was.expectation ?? null) === row.expectation ? row.scores : {};
    return trial && valuesOver([summariseRow({ ...row, ...trial, scores, definition: was.definition })], profile);
  };
}
