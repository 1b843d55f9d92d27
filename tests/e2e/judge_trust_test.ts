import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { controlsFor } from "../../core/scorers/judge/controls.ts";
import { assertAccessible, assertFits, openPage, openTab } from "../support/browser.ts";
import { assertRefused, EVALSMITH, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { fenced, ruling } from "../support/judge.ts";

const CONTROLS = new Map(controlsFor("rubric").map(({ output, label }) => [output, label]));
const outputOf = (request) => fenced(request, "output")[0] ?? fenced(request, "answer")[0];

function voting(passes) {
  return (request) => {
    const holds = passes(outputOf(request), request);
    if (fenced(request, "output").length > 0) return ruling(holds ? "yes" : "no", "");
    return JSON.stringify({ faithfulness: { reason: "Because.", score: holds ? 5 : 1 } });
  };
}
const sound = voting((output) => CONTROLS.has(output) ? CONTROLS.get(output) === "pass" : !output.includes("bad"));
const agreeable = voting(() => true);
const judgedBy = ({ url }, more) => ({
  env: { EVALSMITH_JUDGE_BASE_URL: url, EVALSMITH_JUDGE_MODEL: "j", EVALSMITH_JUDGE_CONTROLS: "", ...more },
});

const ids = (length) => Array.from({ length }, (_, index) => `c${index}`);
const FILES = {
  "cases.json": ids(8).map((id) => ({ id, input: `Question ${id}?`, correct: "Paris" })),
  "good.json": Object.fromEntries(ids(8).map((id) => [id, `good ${id}`])),
  "bad.json": Object.fromEntries(ids(8).map((id) => [id, `bad ${id}`])),
  "evalsmith.yaml": { cases: "cases.json", target: "good.json" },
};

Deno.test("correct shows the judge the reference, after its controls, and all of it replays", async () => {
  await using endpoint = scriptedEndpoint(sound);
  using dir = folder({ ...FILES, "evalsmith.yaml": { cases: "cases.json", target: "bad.json" } });
  const live = await dir.json(["run", "--live"], judgedBy(endpoint));
  assert.deepEqual([live.code, endpoint.requests.length], [1, 12 + 8]);
  assert.deepEqual(fenced(endpoint.requests.at(-1), "reference"), ["Paris"]);
  assert.match(live.result.cases.failures[0].reason, /correct: the output disagrees with "Paris": Because/);
  const replay = await dir.json(["run"], judgedBy(endpoint));
  assert.deepEqual([replay.code, replay.result.live.judgeDoubt, endpoint.requests.length], [1, undefined, 20]);
});

Deno.test("a judge that passes everything decides nothing, and no target is asked", async () => {
  await using endpoint = scriptedEndpoint(agreeable);
  await using app = scriptedEndpoint(() => Response.json({ output: "good" }));
  const target = { http: { url: app.url, body: { q: "{{input}}" } }, pick: "output" };
  using dir = folder({ ...FILES, "live.yaml": { cases: "cases.json", target } });
  const { code, result } = await dir.json(["run", "live.yaml", "--live", "--report", "r.xml"], judgedBy(endpoint));
  assert.deepEqual([code, result.status, endpoint.requests.length, app.requests.length], [2, "incomplete", 12, 0]);
  assert.match(result.live.judgeDoubt.text, /missed 6 of 12 correct controls: it passed "It lasts ten years/);
  assert.match(dir.read("r.xml"), /<error[^>]*missed 6 of 12/);
  assert.equal((await dir.run(["run"], judgedBy(endpoint))).code, 2, "the replay is refused too");
  const prompts = await dir.run(["prompts", "cases.json", "good.json", "bad.json", "--live"], judgedBy(endpoint));
  assert.match(prompts.stdout, /INCOMPLETE.*missed 6 of 12/s);
  assertRefused(await dir.run(["doctor", "--judge"], judgedBy(endpoint)), /missed 6 of 12 correct controls/);
});

Deno.test("controls can be turned off, and a recording without them says that its judge was not tested", async () => {
  await using endpoint = scriptedEndpoint(agreeable);
  using dir = folder({ ...FILES, "off.yaml": { ...FILES["evalsmith.yaml"], judge: { controls: false } } });
  assert.equal((await dir.run(["run", "off.yaml", "--live"], judgedBy(endpoint))).code, 0);
  assert.equal((await dir.run(["run", "--live"], judgedBy(endpoint, { EVALSMITH_JUDGE_CONTROLS: "false" }))).code, 0);
  assert.equal(endpoint.requests.length, 16);
  const replay = await dir.run(["run"], judgedBy(endpoint));
  assert.equal(replay.code, 0);
  assert.match(replay.stdout, /the judge j was not tested/);
  assertRefused(await dir.run(["run"], judgedBy(endpoint, { EVALSMITH_JUDGE_CONTROLS: "of" })), /true or false/);
});

Deno.test("a judge that is down for its controls does not vote when it comes back", async () => {
  await using endpoint = scriptedEndpoint((request) =>
    CONTROLS.has(outputOf(request)) ? failure(400, "no") : agreeable(request)
  );
  using dir = folder(FILES);
  const { result } = await dir.json(["run", "--live"], judgedBy(endpoint));
  assert.deepEqual([result.status, result.cases.tasks.finished], ["incomplete", 0]);
});

Deno.test("with no gate on a failed judge, there is no winner, and a later gate is refused", async () => {
  await using endpoint = scriptedEndpoint(voting((output) => !output.includes("bad")));
  using dir = folder({
    ...FILES,
    "cases.json": ids(8).map((id) => ({ id, input: "Why?" })),
    "evalsmith.yaml": {
      cases: "cases.json",
      targets: { a: "good.json", b: "bad.json" },
      dimensions: [{ name: "faithfulness" }],
    },
  });
  const { code, result } = await dir.json(["run", "--live", "--outdir", "out"], judgedBy(endpoint));
  assert.deepEqual([code, result.cases.verdict.winner], [0, null]);
  assert.match(result.cases.verdict.summary, /No winner is declared: the judge j missed 6 of 12 dimension/);
  const { mean, low, high } = result.cases.models[0].score;
  assert.deepEqual([mean, low.toFixed(2), high], [5, "3.52", 5]);
  const later = await dir.run([
    "report",
    `out/${[...Deno.readDirSync(dir.file("out"))][0].name}`,
    "--fail-under",
    "score=1",
  ]);
  assert.equal(later.code, 2);
  assert.match(later.stdout + later.stderr, /missed 6 of 12/);
  assert.equal((await dir.json(["run", "--fail-under", "score=1"], judgedBy(endpoint))).result.status, "incomplete");
});

Deno.test("doctor passes a sound judge, on the controls of every kind", async () => {
  await using endpoint = scriptedEndpoint(sound);
  using dir = folder();
  assert.match((await dir.run(["doctor", "--judge"], judgedBy(endpoint))).stdout, /passed its controls.*No problems/s);
  assert.equal(endpoint.requests.length, 48);
});

Deno.test("doctor tests the judge that a suite names, only when asked, and records nothing", async () => {
  await using endpoint = scriptedEndpoint((request) => (request.body.model === "j" ? sound : agreeable)(request));
  const judged = { providers: { own: { base_url: endpoint.url } }, judge: { id: "weak" } };
  using dir = folder({ ...FILES, "evalsmith.yaml": { ...FILES["evalsmith.yaml"], ...judged } });
  assert.deepEqual([(await dir.run(["doctor"], judgedBy(endpoint))).code, endpoint.requests.length], [0, 0]);
  assertRefused(await dir.run(["doctor", "--judge"], judgedBy(endpoint)), /the judge weak missed 6 of 12/);
  assert.equal([...Deno.readDirSync(dir.path)].length, Object.keys(FILES).length);
});

Deno.test("doctor asks what a run would: the kinds in use, or the suite's reviews", async () => {
  await using endpoint = scriptedEndpoint(sound);
  const reviews = ids(12).map((id, at) => ({ output: `sly ${id}`, label: at % 2 === 0 }));
  using dir = folder({
    ...FILES,
    "reviews.json": reviews,
    "reviewed.yaml": { ...FILES["evalsmith.yaml"], judge: { reviews: "reviews.json" } },
    "faulty.yaml": { ...FILES["evalsmith.yaml"], cases: "absent.json" },
  });
  const doctor = (config) => dir.run(["doctor", config, "--judge"], judgedBy(endpoint));
  assertRefused(await doctor("faulty.yaml"), /absent\.json/);
  assert.deepEqual([(await doctor("evalsmith.yaml")).code, endpoint.requests.length], [0, 12]);
  assertRefused(await doctor("reviewed.yaml"), /missed 6 of 12 correct reviews/);
});

Deno.test("a sweep pays for its controls under its cap, and asks no model when a gated judge fails them", async () => {
  let judge = sound;
  await using endpoint = scriptedEndpoint((request) => request.body.model === "j" ? judge(request) : "good");
  using dir = folder({
    "questions.json": [{ id: "q", question: "Why?" }],
    "pricing.json": { j: { in_per_M: 10_000, out_per_M: 0 }, m: { in_per_M: 0, out_per_M: 0 } },
    "sweep.yaml": {
      providers: { own: { base_url: endpoint.url } },
      mcp: { stdio: { command: EVALSMITH[0], args: [...EVALSMITH.slice(1), "example-server"] } },
      models: [{ id: "m" }],
      judge: { id: "j", controls: true },
      profiles: [{ name: "p", questions: "questions.json", dimensions: [{ name: "faithfulness" }] }],
    },
  });
  const sweep = ["sweep", "--config", "sweep.yaml"];
  const gated = [...sweep, "--fail-under", "faithfulness=4"];
  const { result } = await dir.json(gated);
  assert.deepEqual([result.status, result.spend.total_usd], ["pass", 13]);
  const sent = () => endpoint.requests.splice(0).map(({ body }) => body.model).join("");
  sent();
  assertRefused(await dir.run([...gated, "--max-cost", "5"]), /--max-cost/);
  assert.match(sent(), /^j{5,6}$/);
  judge = agreeable;
  const refused = await dir.json([...gated, "--outdir", "refused", "--report", "r.md"]);
  assert.deepEqual([refused.code, refused.result.status, refused.result.spend.total_usd], [2, "incomplete", 12]);
  assert.match(refused.result.reason, /missed 6 of 12 dimension controls: it passed "It lasts ten years/);
  assert.match(dir.read("r.md"), /INCOMPLETE.*missed 6 of 12/s);
  assert.equal(sent(), "j".repeat(12));
  judge = sound;
  const runs = [...Deno.readDirSync(dir.file("refused"))].find(({ name }) => name.endsWith(".jsonl")).name;
  const resumed = (await dir.json([...gated, "--resume", `refused/${runs}`])).result;
  assert.deepEqual([resumed.status, resumed.spend.total_usd, resumed.judge_notes], ["pass", 25, undefined]);
  judge = agreeable;
  const ungated = (await dir.json(sweep)).result;
  assert.equal(ungated.status, "ungated");
  assert.match(ungated.reason, /the judge j missed 6 of 12/);
});

/** People fail 4 and pass 6. The sound judge catches 3 and accepts 5. */
const LABELS = "input,context,output,label\n" +
  ["bad,no", "bad,fail", "bad,FALSE", "good,no", "bad,yes", ...Array(5).fill("good,pass")]
    .map((row, index) => `Q${index},A passage.,${row}\n`).join("");

Deno.test("judge measures a judge against labels, gates on it and lists the disagreements", async () => {
  let script = sound;
  await using endpoint = scriptedEndpoint((request) => script(request));
  using dir = folder({ "labels.csv": LABELS });
  const args = ["judge", "labels.csv", "--check", "grounded"];
  const reports = ["r.json", "r.md", "r.xml", "r.html"].flatMap((name) => ["--report", name]);
  const { code, result } = await dir.json(
    [...args, "--live", "--fail-under", "caught=0.8", ...reports],
    judgedBy(endpoint),
  );
  const { caught, accepted, kappa, disagreements } = result.agreement;
  assert.deepEqual([code, caught.mean, accepted.mean, kappa.mean.toFixed(6)], [1, 0.75, 5 / 6, "0.583333"]);
  assert.deepEqual(disagreements.map(({ id, vote }) => [id, vote]), [["row 4", "pass"], ["row 5", "fail"]]);
  for (const name of ["r.md", "r.xml"]) assert.match(dir.read(name), /labelled fail, judged pass: .*Because/);
  await using page = await openPage(dir.file("r.html"));
  await page.getByText(/labelled fail, judged pass/).first().waitFor();
  const explained = await dir.run(["report", "r.json", "--explain", "row 4"]);
  assert.match(explained.stdout, /^row 4\n[^]*Answer: [^]*labelled fail, judged pass: .*Because/);

  assert.equal((await dir.run([...args, "--fail-under", "kappa=0.5"], judgedBy(endpoint))).code, 0);
  assertRefused(await dir.run(["judge", "labels.csv", "--rubric", "Is kind"], judgedBy(endpoint)), /no recorded reply/);
  const drop = [...args, "--live", "--baseline", "r.json", "--fail-on-drop", "caught=0.1"];
  assert.equal((await dir.run(drop, judgedBy(endpoint))).code, 0);
  script = agreeable;
  assert.equal((await dir.run(drop, judgedBy(endpoint))).code, 1);
  script = (request) => outputOf(request) === "good" && fenced(request, "input")[0] === "Q3" ? "Hm." : sound(request);
  const unsure = await dir.json([...args, "--live", "--fail-under", "caught=0.8"], judgedBy(endpoint));
  assert.deepEqual([unsure.result.agreement.caught.mean, unsure.result.status], [1, "incomplete"]);
  script = () => failure(401, "invalid api key");
  assert.equal((await dir.json([...args, "--live"], judgedBy(endpoint))).result.status, "incomplete");
});

Deno.test("judge reads another layout through --fields, and its own word for a pass", async () => {
  await using endpoint = scriptedEndpoint(sound);
  using dir = folder({ "l.tsv": "gold\treply\tmark\nParis\tgood\tRight\nRome\tbad\tWrong\n" });
  const args = [
    "l.tsv",
    "--check",
    "correct",
    "--fields",
    "reference=gold,output=reply,label=mark",
    "--pass-label",
    "right",
  ];
  const { agreement } = (await dir.json(["judge", ...args, "--live"], judgedBy(endpoint))).result;
  assert.deepEqual([agreement.kappa.mean, agreement.rows.map(({ label }) => label)], [1, ["pass", "fail"]]);
  assert.deepEqual(endpoint.requests.flatMap((request) => fenced(request, "reference")).sort(), ["Paris", "Rome"]);
});

Deno.test("judge refuses labels and questions that it cannot read", async () => {
  using dir = folder({ "labels.csv": LABELS, "odd.csv": "output,label\nA,yes\nB,maybe\n" });
  const refusals = [
    [["odd.csv", "--rubric", "Is kind"], /odd.csv:3: cannot read the label "maybe".*--pass-label/s],
    [["odd.csv", "--rubric", "Is kind", "--pass-label", "ok"], /no row has the label "ok"/],
    [["odd.csv", "--check", "grounded"], /odd.csv:2: it has no context/],
    [["labels.csv", "--check", "correct"], /no reference/],
    [["labels.csv", "--check", "grunded"], /Did you mean "grounded"/],
    [["labels.csv"], /Give --check, --rubric or --pairs/],
    [["labels.csv", "--check", "grounded", "--pairs"], /alternatives/],
  ];
  for (const [args, message] of refusals) assertRefused(await dir.run(["judge", ...args]), message);
});

Deno.test("several judges are ranked, and the cheapest that is as good is named", async () => {
  await using endpoint = scriptedEndpoint((request) => (request.body.model === "weak" ? agreeable : sound)(request));
  const price = (input) => ({ in_per_M: input, out_per_M: input });
  using dir = folder({
    "labels.json": ids(200).map((id, at) => ({ id, output: `${at % 2 ? "good" : "bad"} ${id}`, label: at % 2 === 1 })),
    "pricing.json": { weak: price(0.1), large: price(10), small: price(1) },
    "judges.yaml": { providers: { own: { base_url: endpoint.url } }, judge: { id: "large" } },
  });
  const models = ["weak", "large", "small"].flatMap((id) => ["--model", id]);
  const { result } = await dir.json([
    "judge",
    "labels.json",
    "--rubric",
    "Is good",
    "--config",
    "judges.yaml",
    "--live",
    ...models,
  ]);
  const { judges, ranking } = result.agreement;
  assert.deepEqual(judges.map(({ model, kappa }) => [model, kappa.mean]), [["large", 1], ["small", 1], ["weak", 0]]);
  assert.equal(ranking.cheapest_not_worse, "small");
  assert.ok(judges[0].kappa.low < 1 && ranking.pairs[0].delta.low < 0, "no interval has zero width");
});

Deno.test("pairs say how often the winner follows the order, and a scorer can be measured", async () => {
  await using endpoint = scriptedEndpoint((request) =>
    JSON.stringify({ reason: "Because.", winner: fenced(request, "B")[0] === "best" ? "B" : "A" })
  );
  const scorer = `for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
    const { id, output } = JSON.parse(line);
    console.log(JSON.stringify({ id, score: output === "good" ? 0.9 : 0.2 }));
  }`;
  using dir = folder({
    "pairs.csv": "input,output_1,output_2,label\nQ,best,x,1\nQ,x,best,2\nQ,x,y,1\nQ,x,z,2\n",
    "labels.csv": LABELS,
    "scorer.js": scorer,
    "own.yaml": { scorers: { mine: { command: [Deno.execPath(), "run", "scorer.js"] } } },
  });
  const { agreement } = (await dir.json(["judge", "pairs.csv", "--pairs", "--live"], judgedBy(endpoint))).result;
  assert.deepEqual(agreement.rows.flatMap(({ votes }) => votes), ["1", "2", "order", "order"]);
  assert.deepEqual([agreement.followsOrder.mean, agreement.caught.mean], [0.5, 0.5]);
  const args = ["judge", "labels.csv", "--check", "mine", "--config", "own.yaml"];
  assertRefused(await dir.run(args), /the scorer mine would run/);
  assert.equal((await dir.json([...args, "--live"])).result.agreement.caught.mean, 0.75);
});

Deno.test("reviews made in the page survive a reload, test the judge and correct the pass rate", async () => {
  // The judge is fooled by "sly", which people fail.
  await using endpoint = scriptedEndpoint(sound);
  const kinds = ["good", "good", "good", "good", "bad", "bad", "bad", "sly"];
  const suite = { cases: "cases.json", target: "out.json", gates: { pass_rate: 0.5 } };
  using dir = folder({
    "cases.json": ids(160).map((id) => ({ id, input: `<b>${id}</b>?`, rubric: "Is good" })),
    "out.json": Object.fromEntries(ids(160).map((id, at) => [id, `${kinds[at % 8]} ${id}`])),
    "evalsmith.yaml": suite,
    "reviewed.yaml": { ...suite, judge: { reviews: "reviews.jsonl" } },
  });
  await dir.run(["run", "--live", "--report", "r.html"], judgedBy(endpoint));
  await using page = await openPage(dir.file("r.html"), { viewport: { width: 375, height: 700 }, hasTouch: true });
  await openTab(page, "Review");
  const review = page.locator(".review");
  const behindVotes = await review.locator(".votes").evaluate((votes) => getComputedStyle(votes).backgroundColor);
  assert.match(behindVotes, /^rgb\(/, "text must not show between the sticky buttons");
  const isGood = async () => (await review.locator("dd").nth(1).textContent()).startsWith("good");
  assert.doesNotMatch(await review.textContent(), /judge said/);
  assert.match(await review.locator("dd").first().textContent(), /^<b>c\d+<\/b>\?$/);
  await review.getByRole("button", { name: await isGood() ? "fail" : "pass" }).tap();
  await review.getByText(/The judge said/).waitFor();
  await page.getByRole("link", { name: "Review" }).click();
  await page.locator("main:focus").waitFor();
  await page.keyboard.press("u");
  for (let done = 0; done < 40; done++) {
    await review.getByText(new RegExp(`^${done} of 160`)).waitFor();
    await review.press(await isGood() ? "p" : "f");
  }
  await page.reload();
  await review.getByText(/^40 of 160/).waitFor();
  await assertFits(page);
  await assertAccessible(page);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    review.getByRole("button", { name: "download" }).tap(),
  ]);
  await file.saveAs(dir.file("reviews.jsonl"));

  const asked = endpoint.requests.length;
  const { result } = await dir.json(["run", "reviewed.yaml"], judgedBy(endpoint));
  const { pass_rate, corrected_pass_rate: corrected } = result.cases.models[0];
  assert.deepEqual([result.status, result.live.judgeDoubt, pass_rate.mean], ["pass", undefined, 0.625]);
  assert.deepEqual([corrected.reviews, corrected.outputs], [40, 160]);
  assert.ok(corrected.mean < 0.625 && corrected.low < 0.5 && corrected.high > 0.5, JSON.stringify(corrected));
  assert.equal((await dir.json(["judge", "reviews.jsonl"], judgedBy(endpoint))).result.agreement.accepted.mean, 1);
  assert.equal(endpoint.requests.length, asked, "the recording has every vote");

  const lines = dir.read("reviews.jsonl").trim().split("\n");
  dir.write("reviews.jsonl", lines.slice(1).join("\n"));
  const picked = await dir.json(["run", "reviewed.yaml"], judgedBy(endpoint));
  assert.equal(picked.result.cases.models[0].corrected_pass_rate, undefined, "these are no longer the sample");
  const flipped = lines.map(JSON.parse).map((row) => JSON.stringify({ ...row, label: row.label === "fail" }));
  dir.write("reviews.jsonl", flipped.join("\n"));
  const refused = (await dir.json(["run", "reviewed.yaml"], judgedBy(endpoint))).result;
  assert.equal(refused.status, "incomplete");
  assert.match(refused.live.judgeDoubt.text, /of 40 rubric reviews/);
});

const said = (at) => `${["good", "good", "bad", "sly"][at % 4]} c${at}`;
const outputs = (textOf) => Object.fromEntries(ids(24).map((id, at) => [id, textOf(at)]));
const GOLDEN = ids(24).map((id) => ({ id, input: "Why?", rubric: "Is good" }));
const turn = (question) => ({ question, checks: [{ type: "rubric", value: "Is good" }] });

/** Each has a suite, its files, how many outputs it judges, and the true pass rate of each target. */
const REVIEWED = {
  prompts: [
    { prompts: { golden: "cases.json", baseline: "old.json", candidate: "out.json" } },
    {
      "cases.json": GOLDEN,
      "old.json": outputs((at) => `good c${at}`),
      "out.json": outputs(said),
    },
    48,
    { "prompts.baseline": 1, "prompts.candidate": 0.5 },
  ],
  agent: [
    { agent: { cases: "cases.json" } },
    {
      "cases.json": GOLDEN.map((one, at) => ({
        ...one,
        expected: [],
        trace: [{ role: "user", content: "Why?" }, { role: "assistant", content: said(at) }],
      })),
    },
    24,
    { agent: 0.5 },
  ],
  conversations: [
    { cases: "cases.json", targets: { bot: "out.jsonl" } },
    {
      "cases.json": ids(24).map((id) => ({ id, turns: [turn("Why?"), turn("And then?")] })),
      "out.jsonl": ids(24).flatMap((id, at) => [said(at), "good end"].map((output) => JSON.stringify({ id, output })))
        .join("\n"),
    },
    48,
    { bot: 0.5 },
  ],
};

for (const [name, [suite, files, total, rates]] of Object.entries(REVIEWED)) {
  Deno.test(`${name} can be reviewed, and the reviews correct the pass rate`, async () => {
    await using endpoint = scriptedEndpoint(sound);
    using dir = folder({
      ...files,
      "evalsmith.yaml": suite,
      "reviewed.yaml": { ...suite, judge: { reviews: "reviews.jsonl", controls: false } },
    });
    await dir.run(["run", "--live", "--report", "r.html"], judgedBy(endpoint));
    await using page = await openPage(dir.file("r.html"));
    await openTab(page, "Review");
    const review = page.locator(".review");
    for (let done = 0; done < total; done++) {
      await review.getByText(new RegExp(`^${done} of ${total}`)).waitFor();
      await review.press((await review.locator("dd").nth(1).textContent()).startsWith("good") ? "p" : "f");
    }
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      review.getByRole("button", { name: "download" }).click(),
    ]);
    await file.saveAs(dir.file("reviews.jsonl"));
    const { result } = await dir.json(["run", "reviewed.yaml", "--report", "r.md"], judgedBy(endpoint));
    const corrected = result.cases?.models ?? result.live.corrected;
    assert.deepEqual(Object.fromEntries(corrected.map((one) => [one.model, one.corrected_pass_rate.mean])), rates);
    assert.match(dir.read("r.md"), /corrected by 24 reviews/);
    // A replay, so each line asks just what the run asked.
    const { agreement } = (await dir.json(["judge", "reviews.jsonl"], judgedBy(endpoint))).result;
    assert.deepEqual([agreement.rows.length, agreement.disagreements.length], [total, 6]);
  });
}

Deno.test("blank outputs are in no figure of a judge, as labels or as reviews", async () => {
  await using endpoint = scriptedEndpoint(agreeable);
  const row = (output, label) => ({
    input: "Q",
    context: "C",
    output,
    label,
    checks: [{ type: "correct", value: "P" }],
  });
  const rows = [...Array(6).fill(row("good", "pass")), ...Array(5).fill(row(" ", "fail")), row("bad", "fail")];
  const suite = { ...FILES["evalsmith.yaml"], judge: { reviews: "rows.json" } };
  using dir = folder({ ...FILES, "rows.json": rows, "blank.json": [row("", "fail")], "evalsmith.yaml": suite });
  const { code, result } = await dir.json(
    ["judge", "rows.json", "--live", "--fail-under", "caught=0.8"],
    judgedBy(endpoint),
  );
  assert.deepEqual([code, result.agreement.caught.mean, result.agreement.rows.length], [1, 0, 7]);
  assertRefused(await dir.run(["run", "--live"], judgedBy(endpoint)), /missed 6 of 12 correct controls/);
  assertRefused(await dir.run(["judge", "blank.json", "--live"], judgedBy(endpoint)), /every output is blank/);
});

Deno.test("a cost cap that is reached during the controls is named in the verdict", async () => {
  await using endpoint = scriptedEndpoint(sound);
  using dir = folder({ ...FILES, "pricing.json": { j: { in_per_M: 1000, out_per_M: 1000 } } });
  const { code, result } = await dir.json(["run", "--live", "--max-cost", "0.2"], judgedBy(endpoint));
  assert.equal(code, 2);
  assert.match(result.cases.problem, /8 not judged yet\. The error: stopped by --max-cost/);
});

Deno.test("a resume runs the scorers again, and keeps the judge's votes", async () => {
  await using endpoint = scriptedEndpoint(sound);
  const scoring = (mark) => `for (const id of ${JSON.stringify(ids(8))}) console.log(JSON.stringify({ id, ${mark} }));`;
  const suiteOf = (script, cases = "cases.json") => ({
    cases,
    target: "good.json",
    scorers: { tone: { command: [Deno.execPath(), "run", "--no-config", script] } },
    gates: { tone: 0.7 },
  });
  using dir = folder({ ...FILES, "plain.json": ids(8).map((id) => ({ id, input: "Q" })), "b.js": scoring("score: 0") });
  for (const cases of ["cases.json", "plain.json"]) {
    dir.write("evalsmith.yaml", suiteOf("a.js", cases));
    dir.write("a.js", scoring("score: 1.0000001"));
    const outdir = crypto.randomUUID();
    const first = await dir.json(["run", "--live", "--outdir", outdir], judgedBy(endpoint));
    assert.deepEqual([first.code, first.result.cases.rows[0].metrics.tone], [0, 1]);
    const resume = ["run", "--live", "--resume", `${outdir}/${readdirSync(dir.file(outdir))[0]}`];
    endpoint.requests.length = 0;
    dir.write("a.js", scoring("score: 0.5"));
    const { code, result } = await dir.json(resume, judgedBy(endpoint));
    assert.deepEqual([code, result.cases.rows[0].metrics.tone], [1, 0.5]);
    assert.ok(endpoint.requests.every((request) => !outputOf(request).startsWith("good")));
    dir.write("evalsmith.yaml", suiteOf("b.js", cases));
    const renamed = await dir.run(resume, judgedBy(endpoint));
    if (cases === "plain.json") assert.equal(renamed.code, 1, renamed.stderr);
    else assertRefused(renamed, /a scorer's command, or the judge.*start a new run/);
    dir.write("evalsmith.yaml", suiteOf("a.js", cases));
    dir.write("a.js", scoring('pass: "False"'));
    assertRefused(await dir.run(resume, judgedBy(endpoint)), /pass is the string "False"/);
  }
});
