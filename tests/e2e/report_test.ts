import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { jsonLines, suiteFiles, sweepRows } from "../core/report/page/fixtures.ts";
import { assertRefused, EXAMPLES, folder } from "../support/cli.ts";

const EXTENSIONS = ["json", "md", "xml", "html"];
const reports = (stem) => EXTENSIONS.flatMap((extension) => ["--report", `${stem}.${extension}`]);

function assertSameReports(dir, stem, other) {
  for (const extension of EXTENSIONS) {
    assert.ok(dir.read(`${stem}.${extension}`) === dir.read(`${other}.${extension}`), `${extension} differs`);
  }
}

for (const [suite, code] of [["evalsmith.yaml", 1], [join(EXAMPLES, "evalsmith.yaml"), 0]]) {
  Deno.test(`a stored result renders byte for byte as its run did, with exit code ${code}`, async () => {
    using dir = folder(suiteFiles((text) => `${text} <é😀\u0085>`));
    const first = await dir.run(["run", suite, ...reports("first")]);
    assert.equal(first.code, code, first.stderr);
    assert.deepEqual(await dir.run(["report", "first.json", ...reports("again")]), first);
    assertSameReports(dir, "first", "again");
  });
}

Deno.test("a result is read from stdin, gzipped, or as PowerShell saves it", async () => {
  using dir = folder(suiteFiles());
  const { stdout: json } = await dir.run(["run", "--format", "json"]);
  assert.equal(JSON.parse(json).name, "support");
  dir.write("r.json.gz", gzipSync(json));
  dir.write("utf16.json", Buffer.from(`\uFEFF${json.replaceAll("\n", "\r\n")}`, "utf16le"));
  for (const [file, input] of [["-", json], ["r.json.gz"], ["utf16.json"]]) {
    assert.equal((await dir.run(["report", file, "--format", "json"], { input })).stdout, json, file);
  }
});

Deno.test("--format html, --report FILE.html and --report-format html give one page", async () => {
  using dir = folder(suiteFiles());
  const { stdout } = await dir.run(["run", "--format", "html", "--report", "new/folder/Page.HTML"]);
  await dir.run(["run", "--report", "page.txt", "--report-format", "html"]);
  assert.match(stdout, /^<!DOCTYPE html>/);
  assert.ok(dir.read("new/folder/Page.HTML") === stdout && dir.read("page.txt") === stdout);
});

Deno.test("runs files merge, take gates, and are incomplete when a row is missing", async () => {
  const rows = sweepRows();
  using dir = folder({
    "all.jsonl": jsonLines(rows),
    "a.jsonl": jsonLines(rows.slice(0, 50)),
    b: jsonLines(rows.slice(50)),
  });
  const whole = await dir.run(["report", "all.jsonl", ...reports("whole")]);
  assert.equal(whole.code, 0, whole.stderr);
  assert.deepEqual(await dir.run(["report", "a.jsonl", "b", ...reports("merged")]), whole);
  assertSameReports(dir, "whole", "merged");
  assert.deepEqual(await dir.run(["report", "-"], { input: jsonLines(rows) }), whole);
  assert.equal((await dir.run(["report", "all.jsonl", "--fail-under", "score=4.9"])).code, 1);
  assertRefused(await dir.run(["report", "a.jsonl"]), /incomplete: 50 of 96/);
  assertRefused(await dir.run(["report", "whole.json"]), /runs_\*\.jsonl file beside it/);
});

Deno.test("a mistake is refused, and replaces no file", async () => {
  using dir = folder({ ...suiteFiles(), "runs.jsonl": jsonLines(sweepRows()) });
  await dir.run(["run", "--report", "r.json", "--report", "r.html"]);
  const contents = () => ["r.json", "r.html", "runs.jsonl"].map(dir.read);
  const before = contents();
  dir.write("edited.json", { ...JSON.parse(before[0]), passed: true });
  dir.write("emptied.json", { formatVersion: 1, passed: true, name: "support", gates: [] });
  dir.write("damaged.json", { ...JSON.parse(before[0]), passed: "yes" });
  const mistakes = [
    [[], /name a result JSON/],
    [["absent.json"], /absent\.json: cannot read it/],
    [["qrels.json"], /not an evalsmith result/],
    [["damaged.json"], /damaged\.json:\d+: passed/],
    [["r.html"], /not an evalsmith result/],
    [["edited.json"], /marked as passed, but mrr is 0\.688, below/],
    [["emptied.json"], /marked as passed, but it has no section/],
    [["--viewer", "r.html"], /would replace it with an empty page/],
    [["r.json", "runs.jsonl"], /r\.json: only the runs_\*\.jsonl files/],
    [["r.json", "--fail-under", "mrr=0.1"], /keeps its verdict/],
    [["r.json", "--report", "r.json"], /this run read that file/],
    [["--viewer", "runs.jsonl"], /End the name in \.html/],
    [["r.json", "--viewer", "v.html"], /takes nothing else/],
  ];
  for (const [args, pattern] of mistakes) assertRefused(await dir.run(["report", ...args]), pattern);
  assert.deepEqual(contents(), before);
});

Deno.test("the viewer replaces an earlier viewer", async () => {
  using dir = folder();
  await dir.run(["report", "--viewer", "v.html"]);
  const viewer = dir.read("v.html");
  dir.write("v.html", viewer.replace("<title>", "<title>earlier "));
  assert.equal((await dir.run(["report", "--viewer", "v.html"])).code, 0);
  assert.ok(dir.read("v.html") === viewer);
});
