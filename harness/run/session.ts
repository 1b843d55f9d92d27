import { InputError } from "../../core/base/error.ts";
import { someOf } from "../../core/base/text.ts";
import type { RunContext } from "../../core/input/context.ts";
import { folderOf, type Source } from "../../core/input/source.ts";
import { type Caller, runSchema, type RunSettings } from "../../core/llm/settings.ts";
import type { LiveSettings } from "../../core/suite/live/schema.ts";
import { connector, missingKeys, unpriced } from "../providers/clients.ts";
import { envFilesFor, type Environment, loadEnvironment, variablesIn } from "../providers/environment.ts";
import type { ServerContext } from "../servers/settings.ts";
import type { Display } from "./progress.ts";
import type { HarnessSettings, LiveOptions } from "./settings.ts";
import { CostCap } from "./spend/cost_cap.ts";
import { Meter } from "./spend/meter.ts";
import { DEFAULT_PRICING_FILE, loadPrices } from "./spend/prices.ts";
import { openRecording, type Recording } from "./spend/recording.ts";
import { Stop } from "./stop.ts";

/** The variables, the recording, the budget and Ctrl-C of one run. */
export class Session implements ServerContext {
  readonly source: Source;
  readonly folder: string;
  readonly providers: LiveSettings["providers"];
  readonly run: RunSettings;
  readonly timeoutMs: number;
  readonly stop: Stop;
  readonly costCap: CostCap;
  recording: Recording | undefined;
  /** One for each model that is connected. */
  readonly meters = new Map<Caller, Meter>();
  readonly #modelOf = connector(this);
  #opening: Promise<void> | undefined;

  static async open(
    settings: HarnessSettings,
    options: LiveOptions,
    context: RunContext,
    display: Display,
  ): Promise<Session> {
    const { source, providers, named } = settings;
    const environment = await loadEnvironment({ source, providers, ...named });
    if (!context.onlyValidates) envFilesFor(source).forEach((path) => context.onRead?.(path, "variables"));
    return new Session(settings, environment, options, context, display);
  }

  private constructor(
    { source, providers = {}, run = runSchema(null).parse({}), noun }: HarnessSettings,
    readonly environment: Environment,
    readonly options: LiveOptions,
    readonly context: RunContext,
    readonly display: Display,
  ) {
    this.source = source;
    this.folder = folderOf(source);
    this.providers = providers;
    this.run = { ...run, concurrency: options.concurrency ?? run.concurrency };
    this.timeoutMs = run.request_timeout_s * 1000;
    this.stop = new Stop(noun);
    this.costCap = new CostCap(options.live ? options.maxCost : undefined);
  }

  /** Fills in `${NAME}`. A run that only validates fills in nothing, and so needs no key. */
  expand<Value>(value: Value, where: string): Value {
    if (!this.context.onlyValidates) return this.environment.expand(value, where);
    const unset = variablesIn(value).filter((name) => this.environment.get(name) === undefined);
    if (unset.length > 0) this.display.note(`note: a live run of ${where} will need ${unset.join(", ")}.`);
    return value;
  }

  /** Readies these models, or says which keys and prices they lack. */
  async connect(given: readonly Caller[]): Promise<void> {
    const callers = given.filter((caller) => !this.meters.has(caller));
    if (this.context.onlyValidates || callers.length === 0) return;
    const prices = await loadPrices(this.options.pricing);
    const unknown = this.costCap.cap === undefined ? [] : unpriced(this, callers, prices);
    if (unknown.length > 0) {
      throw new InputError(
        `--max-cost needs every cost to be known, and there is no price for ${someOf(unknown)}. ` +
          "Run evalsmith pricing, or add them to the pricing file (0 for a local model).",
      );
    }
    const { live } = this.options;
    const missing = live ? missingKeys(this, callers, this.environment) : [];
    if (missing.length > 0) throw new InputError(missing);
    await (this.#opening ??= this.#openRecording());
    for (const caller of callers) {
      this.meters.set(caller, new Meter(caller, live ? this.#modelOf(caller) : undefined, prices, this));
    }
  }

  async #openRecording(): Promise<void> {
    const { live, reuse, pricing = DEFAULT_PRICING_FILE, recording: folder } = this.options;
    if (folder !== undefined) {
      const flags = this.stop.noun === "sweep" ? "--reuse in place of --offline" : "--live --reuse";
      const remedy = this.options.howToRecord ?? `Run with ${flags} to record it.`;
      const mode = !live ? "replay" : reuse ? "reuse" : "anew";
      this.recording = await openRecording({ folder, mode, providers: this.providers, mask: this.run.mask, remedy });
      for (const path of this.recording.files) this.context.onRead?.(path, "recorded replies");
    }
    this.context.onRead?.(pricing, "prices");
  }
}
