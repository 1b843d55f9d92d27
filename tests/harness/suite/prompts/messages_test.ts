import assert from "node:assert/strict";
import { checkList } from "../../../../core/cases/checks/list.ts";
import { regressionBlocks } from "../../../../core/results/prompts/describe.ts";
import { regressionReasons } from "../../../../core/results/prompts/verdict.ts";
import { conclude } from "../../../../core/suite/conclude.ts";
import { suiteReport } from "../../../../core/suite/report.ts";
import { compileChecks, evaluate, score } from "../../../support/prompts.ts";

const failuresOf = async (check, output) => (await compileChecks(checkList.parse([check])))(output);
const notes = (result) => regressionBlocks(result).map(({ text }) => text).join("\n");
const alike = (count, sides) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`c${n}`, sides]));

Deno.test("exact says when it failed on look-alikes, and spells out those that cannot be seen", async () => {
  const failure = async (value, output) => (await failuresOf({ type: "exact", value }, output))[0];
  assert.match(await failure("can't", "can’t"), /found "can’t"; they differ only in .* look-alike/);
  assert.match(await failure("a b", "a\u00a0b"), /found "a\\u00a0b"; they differ only in white space/);
  assert.match(await failure("a b", "a  b"), /only in white space or look-alike characters/);
  assert.doesNotMatch(await failure("can't", "Can’t"), /look-alike/);
});

Deno.test("reports say how many flips chance would explain", async () => {
  const single = await score({ a: ["y", "n"], b: ["y", "n"], c: ["n", "y"] });
  assert.match(notes(single), /chance alone could explain about 1 of 2 regressions/);
  assert.doesNotMatch(notes(await score({ a: ["y", "n"] })), /chance/);

  const reasons = async (sides) => regressionReasons(await score(sides)).map(({ text }) => text).join("\n");
  // Each case has two passes in four samples, which both fall to the baseline one time in six.
  const few = { a: ["yy", "nn"], b: ["yn", "yn"], c: ["yn", "ny"] };
  assert.match(await reasons(few), /chance alone would explain about 0\.5 of 1 flip from passing to failing/);
  assert.doesNotMatch(await reasons({ a: ["yyyyy", "nnnnn"] }), /chance/);
});

Deno.test("no significant drop comes with the cases that would tell", async () => {
  const steady = await score({ ...alike(40, ["yyy", "yyy"]), worse: ["yyy", "yyn"] });
  const reach = /It would take about 590 cases to tell/;
  assert.match(notes(steady), reach);
  assert.match(suiteReport(conclude("suite", { regression: steady }, [])).testSuites()[0].output, reach);
  assert.match(notes(await score(alike(1, ["yy", "yy"]))), /1 case cannot show any gap.* at least 2\./);
  assert.match(notes(await score(alike(5, ["nn", "nn"]))), /5 cases cannot show any gap/);
  assert.doesNotMatch(notes(await score(alike(9, ["yyy", "ynn"]))), /to tell|can show/);
});

Deno.test("a list under not_contains is refused when an output holds one of its items", async () => {
  const separated = [
    '"sorry, regret"',
    '"so sorry; we regret"',
    '"so sorry, we regret, no"',
    "割引、無料",
    '"A10,20B"',
  ];
  for (const cell of [...separated, "sorry|regret", '"sorry\nregret"', '"[""sorry"", ""regret""]"', "['sorry']"]) {
    await assert.rejects(
      evaluate(["g.csv", `id,not_contains\na,${cell}\n`], { a: "so sorry 割引 A10" }),
      /g\.csv: case "a".* is ambiguous.* Use the column not_contains_any/s,
    );
  }
  for (const text of ["[redacted]", "As an AI, I cannot", "1,000,000"]) {
    const { failingOnBoth } = await evaluate(["g.csv", `id,not_contains\na,"${text}"\n`], { a: text });
    assert.deepEqual(failingOnBoth, ["a"]);
  }
});

Deno.test("each of Pydantic's formats takes its values and no others", async () => {
  const uuid = (version) => `9b1deb4d-3b7d-${version}bad-9bdd-2b0d7b3dcb6d`;
  for (
    const [format, good, bad] of [
      ...[1, 3, 5, 6, 7, 8].map((version) => [`uuid${version}`, uuid(version), uuid(4)]),
      ...["path", "file-path", "directory-path"].map((format) => [format, "a/b", ""]),
      ["base64", "aGk=", "a b"],
      ["base64url", "a-_b", "a+/b"],
      ["json-string", '{"a": 1}', "{a}"],
      ["name-email", "Support <help@example.com>", "Support <help>"],
      ["multi-host-uri", "postgres://a:1,b:2/db", "a:1,b:2"],
      ["ipvanyaddress", "2001:db8::1", "192.0.2"],
      ...["ipv4interface", "ipv4network"].map((format) => [format, "192.0.2.0/24", "2001:db8::/32"]),
      ...["ipv6interface", "ipv6network"].map((format) => [format, "2001:db8::/32", "192.0.2.0/24"]),
      ...["ipvanyinterface", "ipvanynetwork"].map((format) => [format, "192.0.2.0/24", "192.0.2.0/99"]),
      ["fraction", "-1/3", "a third"],
    ]
  ) {
    const check = { type: "json_schema", schema: { type: "string", format } };
    assert.deepEqual(await failuresOf(check, JSON.stringify(good)), [], format);
    assert.match((await failuresOf(check, JSON.stringify(bad)))[0], /must match format/, format);
  }
});
