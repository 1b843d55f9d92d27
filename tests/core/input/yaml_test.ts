import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stringify } from "yaml";
import { parseYaml } from "../../../core/input/yaml.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";

const asJson = (text) => JSON.stringify(parseYaml(text, "a.yaml").value);

Deno.test("YAML reads back what another library wrote, in block and flow style", () =>
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.constantFrom("block", "flow"),
      fc.constantFrom(20, 80),
      (value, style, lineWidth) => {
        const text = stringify({ value }, { collectionStyle: style, lineWidth, minContentWidth: 0 });
        assert.equal(asJson(text), JSON.stringify({ value }));
      },
    ),
    SEEDED,
  ));

const READ = [
  [
    "[no, on, 2024-01-01, 12:30, 1_000, 007, 0x1F, 1e3, ~]",
    '["no","on","2024-01-01","12:30","1_000","007",31,1000,null]',
  ],
  ["{1.10: a, 1.1: b, 0x1: c, ~: d, True: e}", '{"1.10":"a","1.1":"b","0x1":"c","~":"d","True":"e"}'],
  ["a: &x {b: 1, c: 2}\nd: {<<: *x, b: 3}", '{"a":{"b":1,"c":2},"d":{"b":3,"c":2}}'],
  ["%YAML 1.1\n---\n[yes, 007]", '[true,"007"]'],
  ["a: [\n  1,\n] # end\nb:\n  c: {\n    d: 2\n  }\n", '{"a":[1],"b":{"c":{"d":2}}}'],
  ["a: [\n  1\n]\nb: |\n  {\n  }\n", '{"a":[1],"b":"{\\n}\\n"}'],
  ["# nothing", "null"],
];

for (const [text, json] of READ) Deno.test(`YAML gives ${json}`, () => assert.equal(asJson(text), json));

const copies = (count) => `b: [${Array(count).fill("*a")}]`;
const REFUSED = [
  ['1: a\n"1": b', /a.yaml:2: the key "1" is a duplicate/],
  ["a: 1\nb: *c", /a.yaml:2: .*An alias has no anchor/],
  ["a: 1\nb: {{name}}", /a.yaml:2: .*placeholder/],
  ["a: 'open\nb: 1", /a.yaml:2: .*left open/],
  ["```yaml\na: 1\n```", /a.yaml:1: .*code fence/],
  ["- a: 1\n\tb: 2", /a.yaml:2: .*indented with a tab/],
  ["- a:\u00a01\n  b: 2", /a.yaml:2: .*no-break space/],
  [`[${"a,".repeat(2_000_000)}]`, /limit of 2000000 commas/],
  ["[".repeat(201) + "]".repeat(201), /a.yaml:1: nested deeper/],
  [`a: &a [${"x,".repeat(200)}]\n${copies(10_000)}`, /a.yaml:2: aliases expand past the limit/],
  [`a: &a ${"x".repeat(1e6)}\n${copies(300)}`, /aliases expand past the limit of 2000000 values or 256 MiB/],
];

for (const [text, message] of REFUSED) {
  Deno.test(`YAML is refused: ${message.source}`, () => assertInputError(() => asJson(text), message));
}

Deno.test("a path gives the line of its key or item, or of its nearest parent", () => {
  const { lineOf } = parseYaml("# c\r\na: [\n  1,\n  {b: 2},\n]\nc:\n  - &d\n    e:\n  - *d\n", "a.yaml");
  const paths = [[], ["a"], ["a", 1, "b"], ["a", 5], ["c"], ["c", 0, "e"], ["c", 1, "e"], ["z"]];
  assert.deepEqual(paths.map(lineOf), [2, 2, 4, 2, 6, 8, 9, 2]);
});

Deno.test("damaged YAML is read or refused, and never crashes", () => {
  const whole = "a:\n  - &x {id: 007, t: 'q'}\n  - <<: *x\n    b: [\n      1\n    ]\nc: |\n  }\n";
  const insert = fc.string({ unit: fc.constantFrom(..."\n\t -:#[]{},'\"|&*!?%x"), maxLength: 4 });
  return fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(3), insert, (at, removed, inserted) => {
      try {
        parseYaml(whole.slice(0, at) + inserted + whole.slice(at + removed), "a.yaml").lineOf(["a", 1, "b"]);
      } catch (error) {
        assert.equal(error.name, "InputError", error.stack);
      }
    }),
    SEEDED,
  );
});
