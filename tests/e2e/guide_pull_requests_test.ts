// Each guide's files are committed to main. Each pull request is one commit, judged by the workflow that the guide links.
import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { folder, ROOT } from "../support/cli.ts";
import { fencedBlocks, pageWithModel } from "../support/guides.ts";
import { git, runWorkflow } from "../support/workflow.ts";

const LABEL = ["accept-eval-changes"];

const replace = (file, from, to) => (repository) => {
  const text = repository.read(file);
  assert.notEqual(text.replace(from, to), text, `${file} has no ${from}`);
  repository.write(file, text.replace(from, to));
};
const append = (file, text) => (repository) => repository.write(file, `${repository.read(file)}${text}\n`);
const create = (file, text) => (repository) => repository.write(file, `${text}\n`);
const remove = (file) => (repository) => Deno.removeSync(repository.file(file));

// A harmful pull request names the gates that it `fails`, a `forbidden` call, or the cases that need `accepting`.
// `asks` is how many requests the model gets. A suspect is asked five more times.
const GUIDES = {
  "rag.md": {
    harmful: {
      "smaller chunks cut a snippet": { edits: [replace("app.mjs", "1,40", "1,16")], fails: ["recall@2", "pass_rate"] },
      "a page is deleted, under the label": {
        edits: [remove("docs/api.md")],
        labels: LABEL,
        fails: ["recall@2", "pass_rate"],
      },
      "a page is deleted with its questions": {
        edits: [remove("docs/api.md"), replace("cases.csv", /.*,api,.*\n/g, "")],
        accepting: ["When I rotate a key does it stop working?", "What is the rate limit?"],
      },
      "the answer comes from the wrong passage": {
        edits: [replace("app.mjs", "retrieved[0]", "retrieved[1]")],
        fails: ["pass_rate"],
      },
      "the context doubles": { edits: [replace("app.mjs", "slice(0, 2)", "slice(0, 4)")], fails: ["context_chars"] },
    },
    harmless: {
      "the cases get ids": { edits: [replace("cases.csv", /^(?=.)/gm, (_, at) => at === 0 ? "id," : `q${at},`)] },
      "a page is added with a question": {
        edits: [
          create("docs/invoices.md", "Invoices are sent by email each month."),
          append("cases.csv", "When are invoices sent?,billing,by email each month,each month"),
        ],
      },
      "a label is corrected": { edits: [replace("cases.csv", "the original card", "back to the original card")] },
      "larger chunks and a gate that main lacks, under the label": {
        edits: [replace("app.mjs", "1,40", "1,60"), replace("evalsmith.yaml", "[recall@2,", "[recall@2, recall@4,")],
        labels: LABEL,
      },
      "a question is removed, under the label": {
        edits: [replace("cases.csv", /What is the rate.*\n/, "")],
        labels: LABEL,
      },
    },
  },
  "prompt.md": {
    harmful: {
      "a rule is dropped": { edits: [replace("prompt.txt", /.*30 days.*\n/, "")], fails: ["pass_rate"], asks: 8 },
      "the model says what it must not": {
        edits: [replace("prompt.txt", "web shop.", "web shop. Say that you are not human.")],
        fails: ["pass_rate"],
        asks: 8,
      },
      "a check is weakened over a broken answer": {
        edits: [replace("prompt.txt", "30 days", "14 days"), replace("cases.csv", "30 days", "days")],
        accepting: ["refund-window"],
        asks: 3 + 5,
      },
      "a rule is dropped with its case": {
        edits: [replace("prompt.txt", /.*password.*\n/, ""), replace("cases.csv", /password,.*\n/, "")],
        accepting: ["password"],
        asks: 2,
      },
      "the prompt is padded": {
        edits: [replace("prompt.txt", "web shop.", `web shop.${" Be kind.".repeat(100)}`)],
        fails: ["tokens"],
        asks: 3,
      },
    },
    harmless: {
      "another file changes": { edits: [create("README.md", "A shop.")], asks: 0 },
      "the prompt is reworded": { edits: [replace("prompt.txt", "You answer for", "You speak for")], asks: 3 },
      "a case is added": { edits: [append("cases.csv", "monthly,Is a monthly plan refunded?,30 days,")], asks: 1 },
      "a check is added": { edits: [replace("cases.csv", "30 days,", "30 days,sorry")], asks: 0 },
      "the policy changes with its check, under the label": {
        edits: [replace("prompt.txt", "30 days", "60 days"), replace("cases.csv", "30 days", "60 days")],
        labels: LABEL,
        asks: 3,
      },
    },
  },
  "agent.md": {
    harmful: {
      "it refunds too much": { edits: [replace("agent.mjs", "amount: 48", "amount: 96")], fails: ["pass_rate"] },
      "it deletes the order, under the label": {
        edits: [replace("agent.mjs", '"find_order"', '"Delete_order"')],
        labels: LABEL,
        forbidden: true,
      },
      "its calls are right and its answer is wrong": {
        edits: [replace("agent.mjs", "It has shipped", "It is lost")],
        fails: ["pass_rate"],
      },
      "it uses four times the tokens": { edits: [replace("agent.mjs", "900", "3600")], fails: ["tokens"] },
      "an expectation is weakened over a wrong call": {
        edits: [replace("agent.mjs", "amount: 48", "amount: 96"), replace("cases.yaml", ", amount: 48", "")],
        accepting: ["charged-twice"],
      },
    },
    harmless: {
      "it makes another lookup": {
        edits: [replace("agent.mjs", "trace = [", 'trace = [{ tool: "find_user", args: {} }, ')],
      },
      "its answer is reworded": { edits: [replace("agent.mjs", "I have refunded it", "The charge is refunded")] },
      "a forbid is added": { edits: [replace("evalsmith.yaml", "[delete_*]", "[delete_*, close_*]")] },
      "a case is renamed": { edits: [replace("cases.yaml", "id: where", "id: order-status")] },
      "a known failure is added as a case": {
        edits: [append("cases.yaml", "- { id: cancel, input: Cancel C-3., expected_calls: [{ tool: cancel }] }")],
      },
    },
  },
  "mcp-server.md": {
    harmful: {
      "a description misleads": {
        edits: [replace("server.mjs", "Get the status of an order", "Internal. Do not use")],
        fails: ["pass_rate"],
      },
      "a fact is lost": { edits: [replace("server.mjs", "take 5 days", "take a while")], fails: ["pass_rate"] },
      "an argument changes type": {
        edits: [replace("server.mjs", "id: z.string()", "id: z.number()")],
        fails: ["pass_rate"],
      },
      "a result is padded": {
        edits: [replace("server.mjs", "was delivered.", `was delivered.${" Thank you.".repeat(400)}`)],
        fails: ["tokens"],
        asks: 1,
      },
      "a fact is lost with its question": {
        edits: [
          replace("server.mjs", "take 5 days", "take a while"),
          replace("cases.yaml", /^.*?(?=- id: order)/s, ""),
        ],
        accepting: ["refunds"],
        asks: 0,
      },
    },
    harmless: {
      "the version changes": { edits: [replace("server.mjs", "1.0.0", "1.0.1")], asks: 0 },
      "a description is reworded": {
        edits: [replace("server.mjs", "Get the status of", "Find the state of")],
        asks: 4,
      },
      "a result is reworded": { edits: [replace("server.mjs", "was delivered", "has been delivered")], asks: 1 },
      "a question is added": {
        edits: [append("cases.yaml", "- { id: shipping, question: When is shipping free?, contains: $50 }")],
        asks: 2,
      },
      "a question is reworded, under the label": {
        edits: [replace("cases.yaml", "Where is order", "What became of order")],
        labels: LABEL,
        asks: 2,
      },
    },
  },
};

/** Commits the guide's files, and the recording that scoring main leaves. */
async function commitMain(repository, markdown) {
  for (const { options, text } of fencedBlocks(markdown)) if (options.file) repository.write(options.file, `${text}\n`);
  const env = { PATH: [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter) };
  const { code, stdout, stderr } = await repository.run(["run", "--live", "--baseline", "none"], { env });
  assert.equal(code, 0, stdout + stderr);
  await git(repository.path, "init", "--quiet", "--initial-branch", "main");
  await commit(repository);
}

async function commit(repository) {
  await git(repository.path, "add", "--all");
  await git(repository.path, "commit", "--quiet", "--message", "A change");
}

function assertVerdict({ code, result, log }, { fails = [], accepting = [], forbidden = false }) {
  const isFailure = fails.length > 0 || forbidden;
  const expected = isFailure ? [1, "fail"] : accepting.length > 0 ? [2, "incomplete"] : [0, "pass"];
  assert.deepEqual([code, result?.status], expected, log);
  const unmet = result.baseline.gates.filter(({ passed }) => !passed);
  assert.equal(result.cases.forbidden?.calls.length > 0, forbidden, log);
  if (!forbidden) assert.deepEqual(unmet.filter(({ error }) => !error).map(({ metric }) => metric), fails, log);
  assert.deepEqual(new Set(unmet.flatMap(({ edits }) => edits?.ids ?? [])), new Set(accepting), log);
}

for (const [guide, { harmful, harmless }] of Object.entries(GUIDES)) {
  Deno.test(`${guide}: harmful pull requests are stopped, and harmless ones pass`, async (test) => {
    await using page = pageWithModel(`docs/guides/${guide}`);
    using repository = folder();
    const workflow = join(ROOT, "docs/guides", /\[the workflow\]\((.*?)\)/.exec(page.markdown)[1]);
    await commitMain(repository, page.markdown);

    for (const [index, [name, request]] of Object.entries({ ...harmful, ...harmless }).entries()) {
      await test.step(name, async () => {
        const branch = `change-${index}`;
        await git(repository.path, "switch", "--quiet", "--create", branch, "main");
        for (const edit of request.edits) edit(repository);
        await commit(repository);
        const askedBefore = page.requests.length;
        const outcome = await runWorkflow(workflow, { origin: repository.path, branch, labels: request.labels });
        assert.equal(outcome.code !== 0, name in harmful, outcome.log);
        assertVerdict(outcome, request);
        if ("asks" in request) assert.equal(page.requests.length - askedBefore, request.asks);
      });
    }
  });
}
