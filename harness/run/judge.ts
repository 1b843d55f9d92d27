import type { Criterion } from "../../core/cases/checks/check.ts";
import { MissingReply } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import type { Complete, Reply } from "../../core/llm/types.ts";
import { type JudgedRow, reviewsOf } from "../../core/results/runs/reviews.ts";
import { hasOpenChecks } from "../../core/scorers/grade.ts";
import { scoreDimensions } from "../../core/scorers/judge/dimensions.ts";
import { type Ballot, ballotOn, type Example } from "../../core/scorers/judge/examples.ts";
import { type Contest, type Vote, voteOn } from "../../core/scorers/judge/pairs.ts";
import type { Material } from "../../core/scorers/judge/material.ts";
import { ruleOn, type Ruling } from "../../core/scorers/judge/ruling.ts";
import { withVotes } from "../../core/scorers/judge/votes.ts";
import { sumIfKnown } from "../../core/stats/basics.ts";
import type { LiveResult } from "../../core/suite/live/result.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { variablesClient } from "../providers/clients.ts";
import { judgeVariables, VARIABLES_PROVIDER, variablesJudge } from "../providers/judge_variables.ts";
import { publicUrl } from "../providers/network.ts";
import { asFailure, type Failure, Outage } from "./outage.ts";
import type { Progress } from "./progress.ts";
import type { Session } from "./session.ts";
import type { MeteredClient } from "./spend/meter.ts";
import type { Task } from "./work.ts";

const USUAL_CONCURRENCY = 8;

type Asking = { mayBeUnrecorded?: boolean; progress?: Progress };

/** An answer is `undefined` where it was not asked for. */
type Answers<Answer> = { answers: (Answer | undefined)[]; cost: number | null };

/** The one judge of checks, dimensions and pairs. */
export class Judge {
  /** Each reply, for the run's table of calls. */
  readonly replies: Trial[] = [];
  /** What it judged in the sections whose results keep no rows, by review id. */
  readonly rows = new Map<string, JudgedRow>();
  /** How many different outputs it has voted on. */
  votes = 0;
  /** Why it could not be reached. */
  error: string | undefined;
  /** What its test found against it. */
  doubt: LiveResult["judgeDoubt"];
  /** The outage that cut its test short. An untested judge must not vote when it comes back. */
  outage: Failure | undefined;
  /** Equal outputs get one ruling, so the judge's own noise cannot make a regression of an unchanged answer. */
  readonly #rulings = new Map<string, Promise<Ruling>>();

  static async recorded(settings: JudgeSettings, session: Session): Promise<Judge> {
    await session.connect([settings]);
    const { concurrency = USUAL_CONCURRENCY } = session.stop.noun === "sweep" ? session.run : session.options;
    return new Judge(settings, session.clientFor.bind(session, settings), concurrency, session.stop.noun === "run");
  }

  /** The judge that the variables name, with no recording and no cap. A suite file cannot choose where its key goes. */
  static direct(concurrency = USUAL_CONCURRENCY): Judge {
    const complete = variablesClient();
    const client = (): MeteredClient => ({ complete, replies: [], costs: [], isSpendKnown: () => true });
    return new Judge(variablesJudge(), client, concurrency, true);
  }

  /** `sharesVotes` is off in a sweep, whose recordings hold a separate vote for each repeat. */
  private constructor(
    readonly settings: JudgeSettings,
    private readonly clientFor: (sample: number, taskDir?: string) => MeteredClient,
    readonly concurrency: number,
    readonly sharesVotes: boolean,
  ) {}

  /** The trial with its open checks decided and its dimensions scored, as far as the judge could. */
  async score({ asked, profile, repeat }: Task, given: Trial): Promise<{ trial: Trial; failure?: Failure }> {
    const client = this.clientFor(this.sharesVotes ? 1 : repeat, given.task_dir);
    const { complete, costs, replies } = client;
    let trial = given;
    let failure: Failure | undefined;
    let outcome: Partial<Trial>;
    try {
      if (this.outage) throw this.outage;
      if (hasOpenChecks(trial)) trial = await withVotes(asked, trial, (...matter) => this.#rule(complete, ...matter));
      const answered = { question: asked.question, expectation: asked.expectation, ...trial };
      outcome = await scoreDimensions(complete, this.settings, profile.dimensions ?? [], answered);
    } catch (error) {
      failure = asFailure(error);
      this.error ??= this.#outageText(failure);
      outcome = { judging: "pending", judge_error: failure.message };
    }
    this.#tally(replies, costs);
    trial = {
      ...trial,
      ...outcome,
      judge_replies: replies.map(({ text }) => text),
      judge_cost_usd: sumIfKnown(costs),
      has_unknown_spend: trial.has_unknown_spend || !client.isSpendKnown() || undefined,
      judge_dropped_params: replies.at(-1)?.dropped,
    };
    return { trial, failure };
  }

  ballots(examples: readonly Example[], options?: Asking): Promise<Answers<Ballot>> {
    return this.askEach(examples, (example, complete) => ballotOn(example, complete, this.settings), options);
  }

  /** Says of each pair which side is better. These votes are advice, so one that a replay lacks stops nothing. */
  async compare(contests: readonly Contest[]): Promise<(Vote | "not asked")[]> {
    const { answers } = await this.askEach(contests, voteOn, { mayBeUnrecorded: true });
    const unreached: Vote = { vote: "unjudged", reason: "The judge could not be reached." };
    return answers.map((vote) => vote ?? (this.outage ? unreached : "not asked"));
  }

  /** The judge's part of a suite's result. */
  get findings(): Omit<LiveResult, "targets"> {
    return { judgeDoubt: this.doubt, ...reviewsOf([...this.rows.values()]) };
  }

  /** Holds no secret, so messages may show it. */
  get name(): string {
    const { id, provider } = this.settings;
    return provider === VARIABLES_PROVIDER ? `${id} at ${publicUrl(judgeVariables().baseUrl)}` : id;
  }

  /** An outage ends the asking, and sets `error`. */
  async askEach<Item, Answer>(
    items: readonly Item[],
    ask: (item: Item, complete: Complete) => Promise<Answer>,
    { mayBeUnrecorded, progress }: Asking = {},
  ): Promise<Answers<Answer>> {
    const client = this.clientFor(1);
    const answers = new Array<Answer | undefined>(items.length).fill(undefined);
    const queue = items.entries();
    const work = async (): Promise<void> => {
      for (const [index, item] of queue) {
        if (this.outage) return;
        try {
          answers[index] = await ask(item, client.complete);
          progress?.finish(true);
          // Whole replies are too large to keep until the end.
          this.#tally(client.replies.splice(0), client.costs);
        } catch (error) {
          if (mayBeUnrecorded && error instanceof MissingReply) continue;
          this.outage ??= asFailure(error);
          this.error ??= this.#outageText(this.outage);
        }
      }
    };
    await Promise.all(Array.from({ length: this.concurrency }, work));
    this.#tally(client.replies, client.costs);
    return { answers, cost: sumIfKnown(client.costs) };
  }

  #rule(complete: Complete, criterion: Criterion, material: Material): Promise<Ruling> {
    const ask = async (): Promise<Ruling> => {
      const ruling = await ruleOn(criterion, material, complete, this.settings.temperature);
      if (ruling.value) this.votes++;
      return ruling;
    };
    return this.sharesVotes ? this.#rulings.getOrInsertComputed(JSON.stringify([criterion, material]), ask) : ask();
  }

  /** `costs` ends with those of `replies`. */
  #tally(replies: readonly Reply[], costs: readonly (number | null)[]): void {
    if (!this.sharesVotes) return;
    for (const [index, { seconds: latency_s, replayed }] of replies.entries()) {
      const cost_usd = costs[costs.length - replies.length + index];
      const n_replayed = Number(replayed ?? 0);
      this.replies.push({ status: "ok", answer: null, errors: [], latency_s, cost_usd, n_replayed });
    }
  }

  #outageText(failure: Failure): string {
    // The cost cap or Ctrl-C stopped it, and its settings are not at fault.
    if (failure instanceof Outage) return failure.message;
    const reason = failure.message.replace(/^https?:\S+: /, "").replace(/\.$/, "");
    const settings = this.settings.provider === VARIABLES_PROVIDER
      ? "EVALSMITH_JUDGE_BASE_URL, EVALSMITH_JUDGE_MODEL and EVALSMITH_JUDGE_API_KEY"
      : `the provider ${this.settings.provider}`;
    return `the judge ${this.name} failed: ${reason}. Check that it is running, and check ${settings}.`;
  }
}
