import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFits,
  choose,
  hashOf,
  loadAt,
  openEverything,
  openPage,
  rowsOf,
} from "../support/browser.ts";
import { folder } from "../support/cli.ts";
import { completion, failure, scriptedEndpoint } from "../support/endpoint.ts";

const PHONE = { viewport: { width: 390, height: 800 } };
const usage = { prompt_tokens: 100, completion_tokens: 10, cost: 0.01 };

function liveSuite(endpoint) {
  return folder({
    "golden.csv": "id,input.topic,contains\nbroken,refunds,yes\nunlucky,passwords,yes\nsteady,orders,yes\n",
    "old.txt": "old {{input.topic}}",
    "new.txt": "new {{input.topic}}",
    "evalsmith.yaml": {
      providers: { local: { base_url: endpoint.url } },
      prompts: {
        golden: "golden.csv",
        baseline: { model: { id: "small" }, prompt: "old.txt" },
        candidate: { model: { id: "small" }, prompt: "new.txt" },
      },
    },
  });
}

test("a live suite's page shows the fresh samples, the cost and what was replayed", async () => {
  const firstAnswers = { "new refunds": ["not at first"], "new passwords": ["bad luck"] };
  await using endpoint = scriptedEndpoint(({ body }) => {
    const asked = body.messages[0].content;
    return completion(firstAnswers[asked]?.pop() ?? (asked === "new refunds" ? "still not" : "yes"), { usage });
  });
  using dir = liveSuite(endpoint);
  assert.equal((await dir.run(["run", "--live", "--report", "live.html"])).code, 1);
  assert.equal((await dir.run(["run", "--report", "replay.html"])).code, 1);

  await using page = await openPage(dir.file("live.html"));
  assert.match(await page.locator(".grid tr", { hasText: "unlucky" }).innerText(), /pass\s+flaky/);
  await loadAt(page, "#prompts/broken");
  const candidate = page.getByRole("article", { name: "candidate" });
  assert.match(await candidate.innerText(), /still not/);
  await choose(page, "Repeat", "11");
  assert.match(await candidate.innerText(), /of the first round\s+not at first/);
  await loadAt(page, "#targets");
  const [name, calls, replayed, , latency, , cost] = (await rowsOf(page, "Calls"))[1];
  assert.deepEqual([name, calls, replayed], ["prompts.candidate", "23", "0"]);
  assert.match(`${latency} ${cost}`, /^[\d.]+ m?s \$0\.230*$/);
  await assertAccessible(page);

  await using phone = await openPage(dir.file("replay.html"), PHONE);
  await phone.getByRole("link", { name: "46 of 46 replies replayed" }).click();
  assert.equal(await hashOf(phone), "#targets");
  assert.match(await phone.getByRole("region", { name: "Targets" }).first().innerText(), /[\d.]+ m?s.*unknown/s);
  await openEverything(phone);
  await assertFits(phone);
});

test("a case with no answer says so, and the outage's cause is on the page", async () => {
  await using endpoint = scriptedEndpoint(({ body }) =>
    body.messages[0].content === "new refunds" ? failure(400, "the index is gone") : "yes"
  );
  using dir = liveSuite(endpoint);
  assert.equal((await dir.run(["run", "--live", "--report", "live.html"])).code, 2);
  await using page = await openPage(dir.file("live.html"), PHONE);
  await loadAt(page, "#prompts/broken");
  const textOf = (name) => page.getByRole("region", { name }).first().innerText();
  assert.match(await page.getByRole("dialog").innerText(), /undecided\s+prompts\.candidate gave no answer/);
  await loadAt(page, "#targets");
  assert.match(await textOf("Targets"), /broken: HTTP 400: the index is gone/);
  await assertFits(page);
});
