import { dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { Source } from "../../core/input/source.ts";
import type { Complete } from "../../core/llm/model.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { Caller } from "../../core/llm/settings.ts";
import { type LiveSettings, usualSettings } from "../../core/suite/live/schema.ts";
import { targetsIn } from "../../core/suite/live/targets.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { type Display, Progress } from "../control/progress.ts";
import { Stop } from "../control/stop.ts";
import { type ClientSettings, clientsOf, offlineClients, unpriced } from "../providers/clients.ts";
import { envFilesFor, type Environment, loadEnvironment, variablesIn } from "../providers/environment.ts";
import { CostCap } from "../spend/cost_cap.ts";
import { Meter } from "../spend/meter.ts";
import { DEFAULT_PRICING_FILE, loadPrices } from "../spend/prices.ts";
import { Recording } from "../spend/recording.ts";
import type { LiveOptions } from "./options.ts";

/** What the targets and the judge of one run share: variables, the recording, the budget and Ctrl-C. */
export class Session {
  readonly providers: LiveSettings["providers"];
  readonly run: LiveSettings["run"];
  readonly folder: string;
  readonly environment: Environment;
  readonly costCap: CostCap;
  readonly stop: Stop = new Stop("run");
  /** How many replies had no known cost. */
  unknownCosts = 0;
  /** Whether a secret has been removed from any text. Until then, a "[redacted]" in a reply is the target's own. */
  hasRedacted = false;
  readonly #clients = new Map<Caller, Complete>();
  #meter: Promise<Meter> | undefined;

  static async open(suite: Suite, options: LiveOptions, context: RunContext, display: Display): Promise<Session> {
    const source = suite.source ?? suite.prompts!.golden;
    const targets = targetsIn(suite).map(({ target }) => "model" in target ? undefined : target);
    const environment = await loadEnvironment({ source, providers: suite.providers, targets });
    if (!context.onlyValidates) envFilesFor(source).forEach((path) => context.onRead?.(path, "variables"));
    return new Session(suite, source, environment, options, context, display);
  }

  private constructor(
    { providers = {}, run = usualSettings().run }: Suite,
    readonly source: Source,
    environment: Environment,
    readonly options: LiveOptions,
    readonly context: RunContext,
    readonly display: Display,
  ) {
    this.environment = { ...environment, redact: this.noting(environment.redact) };
    this.providers = providers;
    this.run = { ...run, concurrency: options.concurrency ?? run.concurrency };
    this.folder = source.kind === "file" ? dirname(source.path) : ".";
    this.costCap = new CostCap(options.maxCost, []);
  }

  /** The same redactor, which also sets `hasRedacted`. */
  noting(redact: Redact): Redact {
    return (text) => {
      const redacted = redact(text);
      this.hasRedacted ||= redacted !== text;
      return redacted;
    };
  }

  /** Fills in `${NAME}`. A run that only validates fills in nothing, and so needs no key. */
  expand<Value>(value: Value, where: string): Value {
    if (!this.context.onlyValidates) return this.environment.expand(value, where);
    const unset = variablesIn(value).filter((name) => this.environment.get(name) === undefined);
    if (unset.length > 0) this.display.note(`note: a live run of ${where} will need ${unset.join(", ")}.`);
    return value;
  }

  /** None for a replay, which is over at once. Only a model's spend is known. */
  progress(total: number, isModel = false): Progress | undefined {
    const spend = isModel ? this.costCap : { spent: 0, hasUnknown: true };
    return this.options.live ? new Progress(total, spend, this.display) : undefined;
  }

  /** A model's client for each sample number, through the recording and the cost cap. */
  async model(
    caller: Caller,
    providers: ClientSettings["providers"] = this.providers,
    connect = (): Complete => clientsOf({ providers, run: this.run }, [caller], this.environment).get(caller)!,
  ): Promise<(sample: number) => Complete> {
    const { live, maxCost, pricing } = this.options;
    if (this.context.onlyValidates) return () => offlineClients([caller]).get(caller)!;
    const needsPrice = live && maxCost !== undefined;
    if (needsPrice && unpriced({ providers, run: this.run }, [caller], await loadPrices(pricing)).length > 0) {
      throw new InputError(
        `--max-cost needs every cost to be known, and there is no price for ${caller.id}. ` +
          "Run evalsmith pricing, or add it to the pricing file (0 for a local model).",
      );
    }
    this.#clients.set(caller, live ? connect() : offlineClients([caller]).get(caller)!);
    const meter = await (this.#meter ??= this.#openMeter());
    return (sample) => async (request) => {
      const { complete, replies, isSpendKnown } = meter.clientFor(caller, { sample });
      try {
        return await complete(request);
      } finally {
        if (!replies[0]?.replayed && !isSpendKnown()) this.unknownCosts++;
      }
    };
  }

  [Symbol.dispose](): void {
    this.stop[Symbol.dispose]();
  }

  async #openMeter(): Promise<Meter> {
    const { live, reuse, pricing, recording: folder = join(this.folder, "recordings") } = this.options;
    const recording = await Recording.open({
      folder,
      mode: !live ? "replay" : reuse ? "reuse" : "anew",
      providers: this.providers,
      remedy: "Run with --live --reuse to record it.",
    });
    for (const path of recording.files) this.context.onRead?.(path, "recorded replies");
    this.context.onRead?.(pricing ?? DEFAULT_PRICING_FILE, "prices");
    const prices = await loadPrices(pricing);
    return new Meter({ clients: this.#clients, prices, costCap: this.costCap, stop: this.stop, recording });
  }
}
