import type { Criterion } from "../../core/cases/checks/check.ts";
import { MissingReply } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import type { Complete } from "../../core/llm/types.ts";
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
import { asFailure, type Failure, Outage } from "./stop.ts";
import type { Progress } from "./progress.ts";
import type { Session } from "./session.ts";
import type { Meter, MeteredClient } from "./spend/meter.ts";
import { inParallel, type Task } from "./work.ts";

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
    return new Judge(
      settings,
      (draw) => session.meters.get(settings)!.clientFor(draw),
      concurrency,
      session.stop.noun === "run",
    );
  }

  /** The judge that the variables name, with no recording and no cap. A suite file cannot choose where its key goes. */
  static direct(concurrency = USUAL_CONCURRENCY): Judge {
    const settings = variablesJudge();
    const complete = variablesClient(settings);
    return new Judge(settings, () => ({ complete, replies: [] }), concurrency, true);
  }

  /** `sharesVotes` is off in a sweep, whose recordings hold a separate vote for each repeat. */
  private constructor(
    readonly settings: JudgeSettings,
    private readonly clientFor: Meter["clientFor"],
    readonly concurrency: number,
    readonly sharesVotes: boolean,
  ) {}

  /** The trial with its open checks decided and its dimensions scored, as far as the judge could. */
  async score({ asked, profile, repeat }: Task, given: Trial): Promise<{ trial: Trial; failure?: Failure }> {
    const client = this.clientFor({ sample: this.sharesVotes ? 1 : repeat, taskDir: given.task_dir });
    const { complete, replies } = client;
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
    if (this.sharesVotes) this.#tally(replies);
    trial = {
      ...trial,
      ...outcome,
      judge_replies: replies.map(({ text }) => text),
      judge_cost_usd: sumIfKnown(replies.map(({ cost }) => cost)),
      has_unknown_spend: trial.has_unknown_spend || client.hasUnknownSpend,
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
    return provider === VARIABLES_PROVIDER ? `${id} at ${publicUrl(judgeVariables().base_url)}` : id;
  }

  /** An outage ends the asking, and sets `error`. */
  async askEach<Item, Answer>(
    items: readonly Item[],
    ask: (item: Item, complete: Complete) => Promise<Answer>,
    { mayBeUnrecorded, progress }: Asking = {},
  ): Promise<Answers<Answer>> {
    const { complete, replies } = this.clientFor();
    const answers = new Array<Answer | undefined>(items.length).fill(undefined);
    const before = this.replies.length;
    await inParallel(items.entries(), this.concurrency, () => this.outage, async ([index, item]) => {
      try {
        answers[index] = await ask(item, complete);
        progress?.finish(true);
      } catch (error) {
        if (mayBeUnrecorded && error instanceof MissingReply) return;
        this.outage ??= asFailure(error);
        this.error ??= this.#outageText(this.outage);
      } finally {
        // Whole replies are too large to keep until the end.
        this.#tally(replies.splice(0));
      }
    });
    return { answers, cost: sumIfKnown(this.replies.slice(before).map(({ cost_usd }) => cost_usd ?? null)) };
  }

  #rule(complete: Complete, criterion: Criterion, material: Material): Promise<Ruling> {
    const ask = async (): Promise<Ruling> => {
      const ruling = await ruleOn(criterion, material, complete, this.settings.temperature);
      if (ruling.value) this.votes++;
      return ruling;
    };
    return this.sharesVotes ? this.#rulings.getOrInsertComputed(JSON.stringify([criterion, material]), ask) : ask();
  }

  #tally(replies: MeteredClient["replies"]): void {
    for (const { seconds: latency_s, cost: cost_usd, replayed } of replies) {
      this.replies.push({ status: "ok", answer: null, errors: [], latency_s, cost_usd, n_replayed: replayed ? 1 : 0 });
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
