// Follows each guide in an empty folder. The info string of a fenced block says what to do with it:
//   LANG file=PATH   written to PATH
//   sh               run with `evalsmith` on PATH; it must exit 0, or N with `exit=N`; `sh skip` is not run
//   text             each line but `...` must appear in the output of the last `sh` block
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { marked } from "marked";
import { EVALSMITH, folder, ROOT } from "../support/cli.ts";
import { calling, completion, scriptedEndpoint } from "../support/endpoint.ts";
import { ruling } from "../support/judge.ts";

/**
 * Extra environment variables, by the guide's file name. A function gets an `AsyncDisposableStack` for what it starts:
 * `"name.md": (stack) => ({ BASE_URL: stack.use(scriptedEndpoint(script)).url })`.
 */
const ENVIRONMENTS = {
  "prompts-and-agents.md": (stack) => ({
    EVALSMITH_JUDGE_BASE_URL: stack.use(scriptedEndpoint(() => ruling("yes"))).url,
  }),
};

/** Text to replace in a guide, for what no variable can set. A function gets the same stack. */
const REPLACEMENTS = {
  "prompts-and-agents.md": (stack) => ({ "http://localhost:11434/v1": stack.use(scriptedEndpoint(supportDesk)).url }),
  "mcp-server.md": (stack) => ({
    "https://openrouter.ai/api/v1": stack.use(scriptedEndpoint(shopAssistant)).url,
    // Deno has the SDK already, so nothing is installed.
    "command: node, args: [": `command: deno, args: [run, -A, --config, ${JSON.stringify(join(ROOT, "deno.json"))}, `,
  }),
};

/** Knows a tool by its description, and answers with what the tool said. */
function shopAssistant({ body: { messages, tools } }) {
  const { role, content } = messages.at(-1);
  if (role === "tool") return `I found: ${content}`;
  const id = /A-\d/.exec(content)?.[0];
  const forOrders = tools.find((tool) => tool.function.description.includes("order"));
  return completion(calling(id && forOrders ? [forOrders.function.name, { id }] : ["search_help", { query: content }]));
}

/** Knows only the rules that its prompt gives. */
function supportDesk({ body: { messages } }) {
  const [rules, question] = messages.at(-1).content.split("Customer:");
  if (question.includes("refund")) return rules.includes("30 days") ? "Yes, within 30 days." : "Yes, at any time.";
  return question.includes("password") ? "Choose Forgot password." : "I will look up your order.";
}

function fencedBlocks(markdown) {
  const blocks = [];
  marked.walkTokens(marked.lexer(markdown), ({ type, lang, text }) => {
    if (type !== "code" || !lang) return;
    const [language, ...words] = lang.split(/\s+/);
    const options = Object.fromEntries(words.map((word) => word.split("=")));
    blocks.push({ language, options, text });
  });
  return blocks;
}

/** Runs a block to its first failing command. The output has stdout and stderr, as a terminal shows them. */
async function runShell(script, cwd, env) {
  const args = ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${script}`];
  const { code, stdout } = await new Deno.Command("bash", { args, cwd, env, stdin: "null" }).output();
  return { code, output: new TextDecoder().decode(stdout) };
}

/** Follows a guide, and returns how many blocks it ran. */
async function follow(markdown, extraEnvironment = {}) {
  const quoted = EVALSMITH.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  using bin = folder({ evalsmith: `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n` });
  Deno.chmodSync(bin.file("evalsmith"), 0o755);
  const PATH = [bin.path, dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter);
  const env = { PATH, NO_COLOR: "1", ...extraEnvironment };

  using project = folder();
  let ran = 0;
  let output;
  for (const { language, options, text } of fencedBlocks(markdown)) {
    if (options.file) {
      project.write(options.file, `${text}\n`);
    } else if (language === "sh" && "skip" in options) {
      output = undefined;
    } else if (language === "sh") {
      const outcome = await runShell(text, project.path, env);
      assert.equal(outcome.code, Number(options.exit ?? 0), `${text}\nexited ${outcome.code}:\n${outcome.output}`);
      output = outcome.output;
      ran++;
    } else if (language === "text" && output !== undefined) {
      const lines = text.split("\n").map((line) => line.trim());
      const absent = lines.filter((line) => line !== "..." && !output.includes(line));
      assert.equal(absent.length, 0, `The guide shows\n${absent.join("\n")}\nbut the output is\n${output}`);
    }
  }
  return ran;
}

for (const path of globSync(["README.md", "docs/guides/*.md"], { cwd: ROOT })) {
  Deno.test(`${path} works as written`, async () => {
    await using stack = new AsyncDisposableStack();
    const environment = await ENVIRONMENTS[basename(path)]?.(stack);
    let markdown = Deno.readTextFileSync(join(ROOT, path));
    for (const [from, to] of Object.entries(REPLACEMENTS[basename(path)]?.(stack) ?? {})) {
      markdown = markdown.replaceAll(from, to);
    }
    const ran = await follow(markdown, environment);
    assert.ok(ran > 0, "The guide has no command to run.");
  });
}

Deno.test("a guide fails on a wrong exit code or a line that is not printed", async () => {
  const fence = (info, text) => `~~~${info}\n${text}\n~~~\n`;
  const start = fence("text file=a/b.txt", "one\ntwo") + fence("sh skip", "false") + fence("sh", "cat a/b.txt");
  assert.equal(await follow(start + fence("text", "one\n...\ntwo") + fence("sh exit=2", "evalsmith nonsense")), 2);
  await assert.rejects(follow(start + fence("text", "three")), /The guide shows\nthree/);
  await assert.rejects(follow(fence("sh", "false\ntrue")), /exited 1/);
});
