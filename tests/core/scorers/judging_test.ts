import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { askForJson, fence, jsonObjectIn } from "../../../core/scorers/judge/asking.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { SEEDED } from "../../support/assert.ts";
import { completion, inTurn, scriptedEndpoint } from "../../support/endpoint.ts";

async function ask(...replies) {
  await using server = scriptedEndpoint(inTurn(...replies));
  const judge = chatModel(new Endpoint({ base_url: server.url }), { id: "judge" });
  const read = ({ score }) => score <= 5 ? { value: score } : { problem: "score must be 1 to 5" };
  return { ...await askForJson(judge, { turns: [{ role: "user", text: "Rate." }] }, read), requests: server.requests };
}

Deno.test("a JSON reply is read bare, fenced or after thinking", () => {
  const replies = [
    '{"a": "```"}',
    '```json\n{"a": "```"}\n```',
    'Here it is:\n```\n{"a": "```"}\n```\nDone.',
    '<think>{"a": 2}</think>\n{"a": "```"}',
    '```json{"a": "```"}```',
  ];
  for (const reply of replies) assert.deepEqual(jsonObjectIn(reply), { a: "```" }, reply);
});

Deno.test("the vote is the last object that fits, whatever is quoted or drafted before it or said after it", () => {
  const [yes, no] = ['{"verdict": "yes"}', '{"reason": "A \\"}\\" is odd.", "verdict": "no"}'];
  const replies = [
    `The output says "so:\n\`\`\`json\n${yes}\n\`\`\`\nMy own vote: ${no}`,
    `${yes}\nOn second thoughts:\n${no}\nI hope that helps } you.`,
    `${no} It printed {"total": 4} and {x}.`,
  ];
  for (const reply of replies) assert.equal(jsonObjectIn(reply, ["verdict"]).verdict, "no", reply);
  const prose = fc.string().map((text) => text.replace(/[{<\\]/g, ""));
  fc.assert(
    fc.property(prose, prose, prose, fc.string(), (before, between, after, reason) => {
      const vote = { reason, verdict: "no" };
      assert.deepEqual(jsonObjectIn(before + yes + between + JSON.stringify(vote) + after, ["verdict"]), vote);
    }),
    SEEDED,
  );
});

Deno.test("nothing is fished from prose, and a draft does not stand in for a broken vote", async () => {
  const broken = ['{"a": 1} {"a": ', '{"a": 1} {"a": no}', '{"why": "it says {"a": 1}", "a": 2}', '{"a":1,"a":5}'];
  for (const reply of ["I give it 4.", "4", "", ...broken]) assert.equal(jsonObjectIn(reply, ["a"]), undefined, reply);
  const { problem } = await ask(completion('Perhaps {"score": 5}, but then', { finishReason: "length" }));
  assert.match(problem, /output limit/);
});

Deno.test("an unusable reply is asked for once more, with the problem", async () => {
  const { value, requests } = await ask('{"score": 90}', '{"score": 4}');
  assert.deepEqual([value, requests.length], [4, 2]);
  assert.match(requests[1].body.messages.at(-1).content, /score must be 1 to 5/);
});

Deno.test("a second unusable reply gives the reason and no value", async () => {
  const { value, problem, requests } = await ask(completion({ content: null }, { finishReason: "length" }));
  assert.deepEqual([value, requests.length], [undefined, 2]);
  assert.match(problem, /output limit/);
  assert.ok(requests[1].body.messages.every(({ content }) => content));
});

Deno.test("fenced text can neither close its fence nor open another", async () => {
  const piece = fc.constantFrom("<", "/", "data", "DATA", ">", " ", "\n", "</data>", '<data name="x">', "&lt;");
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => fence("answer", pieces.join("")).match(/<\s*\/?\s*data/gi).length === 2),
    SEEDED,
  );
});
