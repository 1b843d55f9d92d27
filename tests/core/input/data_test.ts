import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as z from "zod";
import { readData } from "../../../core/input/data.ts";
import { confinedSource, relativeTo } from "../../../core/input/source.ts";
import { validate } from "../../../core/input/validate.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { folder } from "../../support/cli.ts";

const read = (name, text) => readData({ kind: "text", name, text }, { columns: ["id", "text"] });
const asJson = async (name, text) => JSON.stringify((await read(name, text)).value);

Deno.test("every format gives the same records", async () => {
  const forms = {
    "a.json": '\uFEFF// notes\r\n[{"id": "007", "text": "x, \\"y\\"\\nz",}, /* two */ {"id": "b", "text": "//"},]',
    "a.jsonl": '{"id": "007", "text": "x, \\"y\\"\\nz"}\r\n\r\n{"id": "b", "text": "//"}\r\n',
    "a.yaml": '- id: 007\r\n  text: |-\r\n    x, "y"\r\n    z\r\n- {id: b, text: //}\r\n',
    "a.csv": 'Export;;\r\n\r\n;ID; Text \r\n0;007;"x, ""y""\r\nz"\r\n;;\r\n1;b;//\r\n',
    "a.txt": 'id\ttext\n007\t"x, ""y""\nz"\nb\t//',
  };
  for (const [name, text] of Object.entries(forms)) {
    assert.deepEqual((await read(name, text)).value, [{ id: "007", text: 'x, "y"\nz' }, { id: "b", text: "//" }], name);
  }
});

Deno.test("JSON reads back whatever was written", () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue(), fc.constantFrom(0, 2), async (value, indent) => {
      assert.equal(await asJson("a.json", JSON.stringify([value], null, indent)), JSON.stringify([value]));
    }),
    SEEDED,
  ));

Deno.test("long integers keep their digits, and __proto__ is a key", async () => {
  const json = '{"__proto__":[9007199254740993,0.12345678901234568]}';
  assert.equal(await asJson("a.json", json), json);
  assert.equal(await asJson("a.yaml", "__proto__: [9007199254740993, 0.12345678901234568]"), json);
});

const laughs = Array.from(
  { length: 9 },
  (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
);
const REFUSED = [
  ["a.json", '{"a": 1,\n"a": 2}', /a.json:2: the key "a" is a duplicate/],
  ["a.yaml", "a: 1\nb: 2\na: 3", /a.yaml:3: the key "a" is a duplicate/],
  ["a.csv", "id,text,ID\n", /a.csv:1: the column "id" is a duplicate/],
  ["a.json", '{\n"a": 1\n"b": 2}', /a.json:3: not valid JSON: comma expected/],
  ["a.json", '[{"a": 1},\n{"a', /a.json:2: .*ends too early/],
  ["a.jsonl", '{"a": 1}\n\n{"a": None}\n', /a.jsonl:3: not valid JSON/],
  ["a.jsonl", '// notes\n{"a": 1}\n{"a": 2}\n', /a.jsonl:3: .*no comments/],
  ["a.json", '```json\n{"a": 1}\n```', /a.json:1: .*code fence/],
  ["a.yaml", "a: 1\n---\nb: 2", /several documents/],
  ["a.yaml", "a: !include b", /a.yaml:1: not valid YAML/],
  ["a.csv", "id,text\na,b,c\n", /a.csv:2: 3 cells under a header of 2/],
  ["a.csv", 'id,text\na,b\nc,"d\n', /a.csv:3: .*quote/],
  ["a.csv", "name,text\n", /the header has no id column/],
  ["a.csv", "a,b\n", /no header row/],
  ["a.csv", "id,text,\na,b,\nc,d,lost\n", /a.csv:3: column 3 has no header/],
  ["a.json", " \n", /empty/],
  ["a.json", "[".repeat(1e6), /nested deeper/],
  ["a.yaml", "[".repeat(1e6), /a.yaml:1: nested deeper/],
  ["a.yaml", "- ".repeat(1e6), /a.yaml:1: nested deeper/],
  ["a.yaml", "- a\n".repeat(3e6), /limit of 8 MiB for YAML/],
  ["a.yaml", "a: &a [*a]", /nested deeper|alias/],
  ["a.yaml", ["a0: &a0 x", ...laughs].join("\n"), /aliases expand past the limit/],
];

for (const [name, text, message] of REFUSED) {
  Deno.test(`${name} is refused: ${message.source}`, () => assertInputError(() => read(name, text), message));
}

Deno.test("validation reports every problem with its line and a remedy", async () => {
  const schema = z.strictObject({
    order: z.enum(["strict", "lax"]),
    cases: z.array(z.strictObject({ id: z.string() })),
  });
  const data = await read("a.yaml", "order: strikt\ncases:\n  - id: a\n  - ID: b\n");
  assert.throws(() => validate(schema, data), {
    problems: [
      'a.yaml:1: order: unknown value "strikt". Did you mean "strict"?',
      "a.yaml:4: cases[1].id: missing. Add it, as a string.",
      'a.yaml:4: cases[1].ID: unknown key "ID". Did you mean "id"?',
    ],
  });
});

Deno.test("a confined source and the paths it names stay inside the root", async () => {
  using dir = folder({
    "root/sub/a.json": [1],
    "root/b.json": [2],
    "root/.env": "A=1",
    "root/.docker/c.json": [4],
    "secret.json": [3],
  });
  const suite = confinedSource(dir.file("root"), "sub/a.json");
  assert.deepEqual((await readData(relativeTo(suite, "..\\b.json"))).value, [2]);
  Deno.symlinkSync(dir.file("secret.json"), dir.file("root/sub/link.json"));
  for (const path of ["../../secret.json", "../../absent.json", dir.file("secret.json"), "link.json"]) {
    await assertInputError(() => readData(relativeTo(suite, path)), /outside the folder/);
  }
  for (const path of ["../.env", "../.docker/c.json", "."]) {
    await assertInputError(() => readData(relativeTo(suite, path)), /not an evaluation data file/);
  }
});
