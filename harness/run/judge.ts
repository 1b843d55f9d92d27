import type { Criterion } from "../../core/cases/checks/check.ts";
import { MissingReply } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import type { Complete } from "../../core/llm/types.ts";
import type { Poll } from "../../core/results/agreement/result.ts";
import { hasOpenChecks } from "../../core/scorers/grade.ts";
import { scoreDimensions } from "../../core/scorers/judge/dimensions.ts";
import { type Ballot, ballotOn, type Example } from "../../core/scorers/judge/examples.ts";
import { type Contest, type Vote, voteOn } from "../../core/scorers/judge/pairs.ts";
import { type Material, ruleOn, type Ruling } from "../../core/scorers/judge/ruling.ts";
import { withVotes } from "../../core/scorers/judge/votes.ts";
import { sumIfKnown } from "../../core/stats/basics.ts";
import type { LiveResult } from "../../core/suite/live/result.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { variablesClient } from "../providers/clients.ts";
import { judgeVariables, VARIABLES_PROVIDER, variablesJudge } from "../providers/judge_variables.ts";
import { publicUrl } from "../providers/network.ts";
import { asFailure, type Failure, isModelsFault, Outage } from "./outage.ts";
import { Progress } from "./progress.ts";
import { Session } from "./session.ts";
import type { MeteredClient } from "./spend/meter.ts";
import type { Task } from "./work.ts";
const USUAL_CONCURRENCY = 8;

type Client = (sample: number, taskDir?: string) => MeteredClient;

/** The one judge of checks, dimensions and pairs. */
export class Judge {
  /** Each reply, for the run's table of calls. */
  readonly replies: Trial[] = [];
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
    const client: Client = (sample, taskDir) => session.clientFor(settings, sample, taskDir);
    return new Judge(settings, client, concurrency, session.stop.noun === "run");
  }

  /** The judge that the variables name, with no recording and no cap. A suite file cannot choose where its key goes. */
  static direct(concurrency = USUAL_CONCURRENCY): Judge {
    const complete = variablesClient();
    return new Judge(
      variablesJudge(),
      () => ({ complete, replies: [], costs: [], isSpendKnown: () => true }),
      concurrency,
      true,
    );
  }

  /** A sweep's judge votes afresh on each repeat, as its recordings have always had it. */
  private constructor(
    readonly settings: JudgeSettings,
    private readonly clientFor: Client,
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
      const { question, expectation } = asked;
      outcome = await scoreDimensions(complete, this.settings, profile.dimensions ?? [], {
        question,
        expectation,
        ...trial,
      });
    } catch (error) {
      failure = asFailure(error);
      if (!isModelsFault(failure)) this.error ??= this.#outageText(failure);
      outcome = { judging: isModelsFault(failure) ? "unusable" : "pending", judge_error: failure.message };
    }
    this.#tally(client);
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

  /** Its vote on each example. An outage ends the asking, and sets `error`. */
  async ballots(
    examples: readonly Example[],
    { mayBeUnrecorded, progress }: { mayBeUnrecorded?: boolean; progress?: Progress } = {},
  ): Promise<Pick<Poll, "ballots" | "cost">> {
    const client = this.clientFor(1);
    const ballots = examples.map((): Ballot | undefined => undefined);
    const queue = examples.entries();
    const work = async (): Promise<void> => {
      for (const [index, example] of queue) {
        if (this.outage) return;
        try {
          ballots[index] = await ballotOn(example, client.complete, this.settings);
          progress?.finish(true);
        } catch (error) {
          if (mayBeUnrecorded && error instanceof MissingReply) continue;
          const failure = asFailure(error);
          if (isModelsFault(failure)) ballots[index] = { vote: null, reason: failure.message };
          else this.error ??= this.#outageText(this.outage = failure);
        }
      }
    };
    await Promise.all(Array.from({ length: this.concurrency }, work));
    this.#tally(client);
    return { ballots, cost: sumIfKnown(client.costs) };
  }

  /** Says of each pair which side is better. An outage ends the asking, and sets `error`. */
  async compare(contests: readonly Contest[]): Promise<(Vote | "not asked")[]> {
    const { default: PQueue } = await import("p-queue");
    const stop = new AbortController();
    const client = this.clientFor(1);
    const requests = new PQueue({ concurrency: this.concurrency });
    const complete: Complete = (request) => requests.add(() => client.complete(request));
    const vote = async (contest: Contest): Promise<Vote | "not asked"> => {
      try {
        stop.signal.throwIfAborted();
        return await voteOn(contest, complete, stop.signal);
      } catch (error) {
        // Votes are advice, so one that may not be asked for is reported and does not stop a merge.
        if (error instanceof MissingReply) return "not asked";
        if (!stop.signal.aborted) this.error ??= this.#outageText(asFailure(error));
        stop.abort();
        return { vote: "unjudged", reason: "The judge could not be reached." };
      }
    };
    // Each pair makes two requests.
    const votes = await new PQueue({ concurrency: Math.ceil(this.concurrency / 2) }).addAll(
      contests.map((one) => () => vote(one)),
    );
    this.#tally(client);
    return votes;
  }

  /** Safe to show. */
  get name(): string {
    const { id, provider } = this.settings;
    return provider === VARIABLES_PROVIDER ? `${id} at ${publicUrl(judgeVariables().baseUrl)}` : id;
  }

  #rule(complete: Complete, criterion: Criterion, material: Material): Promise<Ruling> {
    const ask = async (): Promise<Ruling> => {
      const ruling = await ruleOn(criterion, material, complete, this.settings.temperature ?? undefined);
      if (ruling.value) this.votes++;
      return ruling;
    };
    return this.sharesVotes ? this.#rulings.getOrInsertComputed(JSON.stringify([criterion, material]), ask) : ask();
  }

  #tally({ replies, costs }: MeteredClient): void {
    if (!this.sharesVotes) return;
    replies.forEach(({ seconds, replayed }, index) => {
      this.replies.push({
        status: "ok",
        answer: null,
        errors: [],
        latency_s: seconds,
        cost_usd: costs[index],
        n_replayed: Number(replayed ?? 0),
      });
    });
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
