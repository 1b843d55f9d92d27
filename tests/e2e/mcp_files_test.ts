import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";

const SECRETS = {
  ".env": "API_KEY=hunter2\n",
  "prod.env": "API_KEY=hunter2\nexport DB_PASSWORD = hunter2\n",
  "passwords.txt": "admin 0 hunter2 hunter2\nroot Q0 hunter2 hunter2 hunter2 hunter2\n",
  "netrc": "machine hunter2 login hunter2 password hunter2\n",
  "secrets.yaml": "password: hunter2\ndatabase:\n  password: hunter2\n",
  "broken.yaml": "password: hunter2: [hunter2\n",
  "credentials.json": '{"service": {"password": "hunter2"}, "token": "hunter2"}',
  "broken.json": '{"token": hunter2}',
  "users.csv": "user,password\nadmin,hunter2\n",
  "key.pem": "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n",
};

const suiteOf = (qrels) => ({ retrieval: { qrels, run: "run.json" } });

Deno.test("files", async (t) => {
  using dir = folder({
    "outside.json": { q: ["d"] },
    "outside.yaml": suiteOf("outside.json"),
    "root-sibling/qrels.json": { q: ["d"] },
    "root/qrels.json": { q: ["d"] },
    "root/run.json": { q: ["d"] },
    "root/escaping.yaml": suiteOf("../outside.json"),
    "root/linking.yaml": suiteOf("link.json"),
    "root/inside.yaml": suiteOf("qrels.json"),
    "root/cases.json": [{ id: "a", trace: "../outside.json", expected: [{ tool: "a" }] }],
    ...Object.fromEntries(Object.entries(SECRETS).map(([name, text]) => [`root/${name}`, text])),
  });
  Deno.symlinkSync(dir.file("outside.json"), dir.file("root/link.json"));
  Deno.symlinkSync(dir.path, dir.file("root/up"), { type: "dir" });
  Deno.symlinkSync(dir.file("root/qrels.json"), dir.file("root/alias.json"));
  await using mcp = await stdioClient({ cwd: dir.file("root") });
  const withQrels = (qrelsPath) => ({ qrelsPath, runPath: "run.json" });

  await t.step("are read inside the root, by any name", async () => {
    for (const path of ["qrels.json", "alias.json", "../root/qrels.json", dir.file("root/qrels.json")]) {
      assert.equal((await mcp.call("evaluate_retrieval", withQrels(path))).metrics.mrr, 1);
    }
  });

  await t.step("are refused outside it, whether they exist or not", async () => {
    const paths = ["../outside.json", "../absent.json", "../root-sibling/qrels.json", "link.json", "up/outside.json"];
    for (
      const [tool, args] of [
        ...[...paths, dir.file("outside.json")].map((path) => ["evaluate_retrieval", withQrels(path)]),
        ...["../outside.yaml", "escaping.yaml", "linking.yaml"].map((config) => ["run_suite", { config }]),
        ["check_tool_calls", { casesPath: "cases.json" }],
        ["run_suite", { config: "inside.yaml", baseline: "../outside.json" }],
      ]
    ) assert.match(await mcp.error(tool, args), /^InvalidParams: .*EVALSMITH_ROOT/, JSON.stringify(args));
    const cases = [{ id: "a", trace: dir.file("outside.json"), expected: [{ tool: "a" }] }];
    assert.match(await mcp.error("check_tool_calls", { cases }), /inline data cannot name the file/);
  });

  await t.step("are never standard input, a folder or a URL", async () => {
    assert.match(await mcp.error("evaluate_retrieval", withQrels("-")), /cannot read it/);
    assert.match(await mcp.error("evaluate_retrieval", withQrels(".")), /not an evaluation data file/);
    assert.match(await mcp.error("evaluate_retrieval", withQrels("evalsmith://examples/suite")), /no tool takes a URL/);
  });

  await t.step("are not quoted unless they hold evaluation data", async () => {
    const golden = [{ id: "a", checks: [{ type: "contains", value: "x" }] }];
    const outputs = { a: "x" };
    const leaks = [];
    for (const path of Object.keys(SECRETS)) {
      for (
        const [tool, args] of [
          ["evaluate_retrieval", withQrels(path)],
          ["evaluate_retrieval", { qrelsPath: "qrels.json", runPath: path }],
          ["check_tool_calls", { tracePath: path, expected: [{ tool: "a" }] }],
          ["check_tool_calls", { trace: [{ tool: "a" }], expectedPath: path }],
          ["check_tool_calls", { casesPath: path }],
          ["detect_prompt_regression", { goldenPath: path, baseline: outputs, candidate: outputs }],
          ["detect_prompt_regression", { golden, baselinePath: path, candidate: outputs }],
          ["run_suite", { config: path }],
          ["run_suite", { baseline: path }],
        ]
      ) {
        const text = await mcp.error(tool, args);
        if (text.includes("hunter2") || !text.startsWith("InvalidParams")) leaks.push(`${tool}: ${text}`);
      }
    }
    assert.deepEqual(leaks, []);
  });
});
