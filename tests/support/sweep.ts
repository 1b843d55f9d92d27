import { fileURLToPath } from "node:url";
import { readCases } from "../../core/cases/read.ts";
import { requireInput } from "../../harness/run/work.ts";
import { folder } from "./cli.ts";
import { calling, completion, scriptedEndpoint } from "./endpoint.ts";
import { answer } from "./tool_server.ts";

const TOOL_SERVER = fileURLToPath(new URL("tool_server.ts", import.meta.url));

export function toolServer(options = {}) {
  return { command: Deno.execPath(), args: ["run", "-A", "--no-config", TOOL_SERVER, JSON.stringify(options)] };
}

/** The same server over HTTP, for `await using`. `intercept` may give a message's `Response` in its place. */
export function httpServer(options = {}, intercept = () => false) {
  return scriptedEndpoint(async ({ body }) => {
    if (!body) return new Response(null, { status: 405 });
    return intercept(body) || (await answer(body, options) ?? new Response(null, { status: 202 }));
  });
}

export function questions(count, fields = {}) {
  return Array.from(
    { length: count },
    (_, index) => ({ id: `q${index + 1}`, question: `Question ${index + 1}?`, ...fields }),
  );
}

export const isJudge = ({ body }) => body.model === "judge";
export const questionIn = ({ body }) => body.messages.find(({ role }) => role === "user").content;
export const toolResults = ({ body }) =>
  body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
export const marks = (score) => JSON.stringify({ quality: { reason: "Because.", score } });

/** A model that makes these calls in one turn, then answers. */
export function callsThenAnswers(...calls) {
  return (request) =>
    toolResults(request).length > 0 ? `Answer of ${request.body.model}.` : completion(calling(...calls));
}

export const searches = callsThenAnswers(["search", { query: "refund" }]);

/**
 * A folder with a sweep's files and a scripted endpoint, for `await using`. `model` and `judge` script the replies.
 * `profile`, `provider` and `run` add to those parts of the config, `files` to the folder, and the rest to its top.
 */
export function sweepFolder(
  { model = searches, judge = () => marks(4), asked = questions(1), profile, provider, run, files, ...top } = {},
) {
  const scripts = { model, judge };
  const endpoint = scriptedEndpoint((request) => (isJudge(request) ? scripts.judge : scripts.model)(request));
  const config = {
    providers: { local: { base_url: endpoint.url, ...provider } },
    mcp: { transport: "stdio", stdio: toolServer() },
    models: [{ id: "a" }],
    judge: judge ? { id: "judge" } : undefined,
    run: { retries: 0, concurrency: 1, ...run },
    profiles: [{
      name: "plain",
      questions: "questions.json",
      system_prompt: "Be brief.",
      dimensions: [{ name: "quality", description: "Is it good?" }],
      ...profile,
    }],
    ...top,
  };
  const dir = folder({ "config.json": config, "questions.json": asked, ...files });
  const runsFiles = (outdir = "results") =>
    [...Deno.readDirSync(dir.file(outdir))].map(({ name }) => name).filter((name) => /^runs_.*\.jsonl$/.test(name))
      .sort().map((name) => dir.file(`${outdir}/${name}`));
  const rows = (path = runsFiles().at(-1)) =>
    Deno.readTextFileSync(path).split("\n").filter(Boolean).map((line) => JSON.parse(line));

  async function runCommand(name, flags, notes = []) {
    const [{ optionsOf }, commands] = await Promise.all([
      import("../../harness/sweep/flags.ts"),
      import("../../harness/sweep/sweep.ts"),
    ]);
    const pricing = files?.["pricing.json"] && dir.file("pricing.json");
    const options = optionsOf({
      config: dir.file("config.json"),
      outdir: dir.file("results"),
      judge: true,
      pricing,
      ...flags,
    });
    return await commands[name](options, { note: (line) => notes.push(line), status() {} });
  }

  return {
    ...dir,
    config,
    scripts,
    requests: endpoint.requests,
    runsFiles,
    rows,
    /** Changes the config in place, and writes it again. */
    edit(change) {
      change(config);
      dir.write("config.json", config);
    },
    dryRun: (flags = {}) => runCommand("dryRun", flags),
    /** Runs a sweep in this process, with the command's flags in camel case. */
    async sweep(flags = {}) {
      const notes = [];
      const ended = await runCommand("runSweep", flags, notes);
      const written = rows(flags.resume);
      return {
        ...ended,
        notes,
        passed: ended.problems.length === 0 && ended.report.data.passed,
        summary: ended.report?.data,
        rows: written,
        row: written[0],
        errors: ended.problems.join("\n"),
      };
    },
    async [Symbol.asyncDispose]() {
      await endpoint[Symbol.asyncDispose]();
      dir[Symbol.dispose]();
    },
  };
}

/** Runs one sweep, and gives its outcome with the requests that it sent. */
export async function swept(setup, flags) {
  await using place = sweepFolder(setup);
  return { ...await place.sweep(flags), requests: place.requests };
}

export const loadQuestions = (source, defaults) => readCases(source, { defaults, faultIn: requireInput });
