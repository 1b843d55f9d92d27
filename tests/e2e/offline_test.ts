import assert from "node:assert/strict";
import { execute, namesIn, needsNamespaces } from "../scripts/support.ts";
import { EVALSMITH, folder } from "../support/cli.ts";

const CLIENT = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
const REQUESTS = [["initialize", CLIENT], ["tools/call", { name: "run_suite", arguments: {} }]]
  .map(([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`).join("");

/** In order: later commands read what earlier ones wrote. */
const COMMANDS = [
  ["--version", /^\d+\.\d+\.\d+\n$/],
  ["--help", /^Usage: evalsmith/],
  ["init", /^Wrote \d+ files[^]*evalsmith run evalsmith\.yaml/],
  ["doctor", /No problems found/],
  ["run --report r.json --report r.md --report r.xml --report r.html", /^PASS/m],
  ["run --baseline r.json --fail-on-drop mrr", /^PASS/m],
  ["retrieval rag/qrels.json rag/bm25.json rag/hybrid.json", /ndcg/],
  ["calls agent/trace.json", /"tool"/],
  ["agent agent/trace.json agent/expected.json", /^PASS/m],
  ["prompts prompts/golden.json prompts/baseline.json prompts/candidate.json", /^PASS/m],
  ["report r.json --format markdown", /\*\*PASS\*\*/],
  ["report --viewer viewer.html", /^$/],
  ["schema suite", /"retrieval"/],
  ["schema sweep", /"models"/],
  ["action", /^PASS/m],
  ["mcp", /"passed":true/],
  ["sweep --list-tools", /search_articles/],
  ["sweep --dry-run", /no model was called/],
];

// A mount, as permission bits do not hold back the namespace's root.
const SEAL = 'mount --bind -o ro "$HOME" "$HOME" && ! touch "$HOME/probe" 2>/dev/null && exec "$@" <request.jsonl';

Deno.test("with no network and an empty, read-only home", needsNamespaces("mount"), async (test) => {
  using home = folder();
  using project = folder({ "request.jsonl": REQUESTS });
  for (const [line, expected] of COMMANDS) {
    await test.step(`evalsmith ${line}`, async () => {
      const { code, stdout, stderr } = await execute(
        ["unshare", "-rnm", "sh", "-c", SEAL, "sh", ...EVALSMITH, ...line.split(" ")],
        { cwd: project.path, env: { HOME: home.path, LOG_LEVEL: "error", OPENROUTER_API_KEY: "unused" } },
      );
      assert.equal(code, 0, stderr);
      assert.match(stdout, expected);
      assert.doesNotMatch(stderr, /error|warning|read-only/i);
    });
  }
  assert.deepEqual(namesIn(project.path).filter((name) => name.endsWith(".html")), ["r.html", "viewer.html"]);
});
