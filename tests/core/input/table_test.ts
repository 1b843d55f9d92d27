import * as fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { deflateRawSync, gzipSync } from "node:zlib";
import { readText } from "../../../core/input/bytes.ts";
import { readData } from "../../../core/input/data.ts";
import { pathSource } from "../../../core/input/source.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { evalsmith, evalsmithJson, folder, ROOT } from "../../support/cli.ts";
import { damaged, damagedBytes, readOrRefused } from "../../support/fuzz.ts";
import { loadQuestions } from "../../support/sweep.ts";

/** A file that tables/make.py wrote with pandas, pyarrow, openpyxl or XlsxWriter. */
const table = (name) => join(ROOT, "tests/core/input/tables", name);
const read = (path) => readData(pathSource(path), { columns: ["id", ["words", "text"]] });

function edited(name, part, edit) {
  const parts = unzipSync(Deno.readFileSync(table(name)));
  return zipSync({ ...parts, [part]: strToU8(edit(strFromU8(parts[part]))) });
}

Deno.test("Parquet cells keep their values, under every codec", async () => {
  for (const codec of ["snappy", "gzip", "zstd", "brotli", "lz4"]) {
    const { value } = await read(table(`types_${codec}.parquet`));
    assert.deepEqual(value.map(Object.values), [
      ["9007199254740993", ' é, "x"\r\ny ', "true", "0.25", "2024-02-01", "2024-02-01T09:30:00"]
        .concat("[9007199254740993,null]", '[{"id":"a","score":1.5}]', "12345678901234567890123", "1.25"),
      ["-2", "", "", "", "", "", "[]", "", "-5", ""],
    ], codec);
  }
});

Deno.test("a workbook gives its one visible table, and places are its rows", async () => {
  const data = await read(table("types.xlsx"));
  assert.deepEqual(data.value.map(Object.values), [
    ["007", ' é, "x"\ny '],
    ["1", "true"],
    ["2.5", "2024-02-01"],
    ["3", "2024-02-01T09:30:00"],
    ["4", "09:30:00"],
    ["5", "shared"],
    ["6", "shared"],
    ["7", ""],
  ]);
  assert.match(data.placeOf([1]), /types.xlsx:5$/);
});

Deno.test("a calculated formula gives its result", async () => {
  const calculated = edited("formula_zero.xlsx", "xl/workbook.xml", (xml) => xml.replace('fullCalcOnLoad="1"', ""));
  using dir = folder({ "a.xlsx": calculated });
  assert.deepEqual((await read(dir.file("a.xlsx"))).value, [{ id: "a", text: "0" }]);
});

Deno.test("a text check is refused in a cell that shows other text than it holds", async () => {
  const { code, stderr } = await evalsmith([
    "prompts",
    ...["formatted", "answered", "answered"].map((name) => table(`${name}.xlsx`)),
  ]);
  assert.equal(code, 2);
  const places = stderr.match(/\d+: \w+(?=: the cell holds a formatted number)/g);
  assert.deepEqual(places, ["3: not_contains", "3: contains", "3: snippet", "4: not_contains", "4: contains"]);
  const labels = await evalsmith(["retrieval", table("formatted.xlsx"), table("run.xlsx")]);
  assert.match(labels.stderr, /formatted.xlsx:3: snippet: the cell holds a formatted number/);
});

Deno.test("formatted cells are found in a workbook that is large enough to be read on another thread", async () => {
  const parts = unzipSync(Deno.readFileSync(table("formatted.xlsx")));
  using dir = folder({ "large.xlsx": zipSync({ ...parts, "xl/media/photo.png": randomBytes(9 << 20) }, { level: 0 }) });
  const { stderr } = await dir.run(["retrieval", "large.xlsx", table("run.xlsx")]);
  assert.match(stderr, /large.xlsx:3: snippet: the cell holds a formatted number/);
});

const REFUSED = {
  "two_tables.xlsx": /2 sheets hold a table \("Legal", "Billing"\)/,
  "error.xlsx": /:2: cell B2 holds an error/,
  "formula.xlsx": /:2: cell B2 holds a formula that was never calculated/,
  "formula_zero.xlsx": /:2: cell B2 holds a formula that was never calculated/,
  "rounded.xlsx": /:2: cell A2 .* digits are lost/,
  "far_cell.xlsx": /a sheet reaches past the limit of 20000000 cells/,
  "large_group.parquet": /row group is larger than the limit/,
  "repeated.parquet": /expands more than the limit/,
  "golden.parquet": /the header has no words \(or text\) column/,
};

for (const [name, message] of Object.entries(REFUSED)) {
  Deno.test(`${name} is refused`, () => assertInputError(() => read(table(name)), message));
}

Deno.test("archives that are no workbook, too large or cut short are refused", async () => {
  const large = zipSync({ "xl/workbook.xml": new Uint8Array(randomBytes(2 ** 20)) });
  const directory = large.findLastIndex((byte, at) => byte === 0x50 && large[at + 2] === 1 && large[at + 3] === 2);
  new DataView(large.buffer).setUint32(directory + 24, 2 ** 29, true);
  const cut = edited("golden.xlsx", "xl/worksheets/sheet1.xml", (xml) => xml.slice(0, xml.indexOf('<row r="3"')));
  for (
    const [bytes, message] of [
      [zipSync({ "a.csv": strToU8("id,text") }), /not an .xlsx workbook/],
      [large, /unpacks to more than the limit of 256 MiB/],
      [cut, /cut short/],
      [Deno.readFileSync(table("run.parquet")).slice(0, -20), /cut short/],
      [new Uint8Array([0xd0, 0xcf, 0x11, 0xe0, 0]), /old .xls file/],
      [strToU8("ARROW1\0\0"), /Arrow or Feather file. Save it as Parquet/],
    ]
  ) {
    using dir = folder({ a: bytes });
    await assertInputError(() => read(dir.file("a")), message);
  }
});

Deno.test("a zip bomb is refused, whether it gives its true size or a small one", async () => {
  const size = 257 * 2 ** 20;
  const packed = new Uint8Array(deflateRawSync(new Uint8Array(size)));
  const bomb = Buffer.from(zipSync({ "xl/workbook.xml": packed }, { level: 0 }));
  const directory = bomb.lastIndexOf("PK\x01\x02");
  // The part was stored as it is. Now it is marked as deflated.
  bomb.writeUInt16LE(8, directory + 10);
  using dir = folder();
  for (const [declared, message] of [[size, /unpacks to more than the limit/], [1000, /damaged/]]) {
    bomb.writeUInt32LE(declared, directory + 24);
    await assertInputError(() => read(dir.write("a", new Uint8Array(bomb))), message);
  }
});

Deno.test("a table is told by content, gzipped too, and text that starts with PAR1 stays text", async () => {
  const bytes = Deno.readFileSync(table("types.xlsx"));
  using dir = folder({ "a.json": bytes, "a.gz": new Uint8Array(gzipSync(bytes)), "run": "PAR1 0 a 1\n" });
  for (const name of ["a.json", "a.gz"]) assert.equal((await read(dir.file(name))).value.length, 8);
  assert.equal(await readText(pathSource(dir.file("run"))), "PAR1 0 a 1\n");
});

Deno.test("a damaged workbook gives the same cells or is refused", async () => {
  using dir = folder();
  const whole = await readText(pathSource(table("types.xlsx")));
  const textOf = (bytes) => readOrRefused(() => readText(pathSource(dir.write("a", bytes))));
  await fc.assert(
    fc.asyncProperty(damagedBytes(Deno.readFileSync(table("types.xlsx"))), async (bytes) => {
      assert.equal(await textOf(bytes) ?? whole, whole);
    }),
    SEEDED,
  );
});

Deno.test("a workbook with damaged XML is read or refused, and never crashes", async () => {
  using dir = folder();
  const parts = unzipSync(Deno.readFileSync(table("types.xlsx")));
  const edits = Object.keys(parts).filter((name) => /workbook|sheet\d/.test(name)).map((name) =>
    damaged(strFromU8(parts[name]), '<>/"=: AZ09').map((xml) => ({ [name]: strToU8(xml) }))
  );
  await fc.assert(
    fc.asyncProperty(fc.oneof(...edits), async (edit) => {
      await readOrRefused(() => read(dir.write("a", zipSync({ ...parts, ...edit }, { level: 0 }))));
    }),
    SEEDED,
  );
});

Deno.test("both versions of Parquet's pages give the same cells", async () => {
  const expected = await readText(pathSource(table("pages_v2.parquet")));
  assert.match(expected, /^id,number,flag,list\nfirst,,true,\[\]\n/);
  for (const name of ["pages_v1", "pages_v1_snappy"]) {
    assert.equal(await readText(pathSource(table(`${name}.parquet`))), expected);
  }
});

Deno.test("a damaged Parquet file is read or refused, and never crashes or hangs", async () => {
  using dir = folder();
  const names = [
    "pages_v1",
    "pages_v2",
    "pages_v1_snappy",
    "types_snappy",
    "types_gzip",
    "types_zstd",
    "types_brotli",
    "types_lz4",
  ];
  const files = names.map((name) => damagedBytes(Deno.readFileSync(table(`${name}.parquet`))));
  await fc.assert(
    fc.asyncProperty(fc.oneof(...files), async (bytes) => {
      await readOrRefused(() => readText(pathSource(dir.write("a", bytes))));
    }),
    SEEDED,
  );
});

Deno.test("Parquet with an endless run, a lost length, a negative count or a wrong checksum is refused", async () => {
  const changed = (name, from, to) => {
    const bytes = Buffer.from(Deno.readFileSync(table(name)));
    bytes.set(to, bytes.indexOf(from));
    return new Uint8Array(bytes);
  };
  // The dictionary indexes of the first column: one bit wide, and a run of 100 zeros before a run of 100 ones.
  const indexes = new Uint8Array([1, 0xc8, 1, 0, 0xc8, 1, 1]);
  // The end of a version 2 page's header: three bytes of definition levels, and none of repetition levels.
  const levelLengths = new Uint8Array([0x15, 6, 0x15, 0, 0x12]);
  using dir = folder({
    run: changed("pages_v1.parquet", indexes, [1, 0xfe, 0xff, 0xff, 0xff, 0x07, 0]),
    length: changed("pages_v2.parquet", levelLengths, [0x15, 6, 0xb9]),
    children: changed("pages_v2.parquet", "list\x15\x02", strToU8("list\x15\x01")),
    checksum: changed("checksums.parquet", "first", [0x46]),
  });
  assert.match(await readText(pathSource(table("checksums.parquet"))), /first/);
  for (const name of ["run", "length", "children", "checksum"]) {
    await assertInputError(() => readText(pathSource(dir.file(name))), /damaged/);
  }
});

Deno.test("Parquet gives the ids that pandas keeps as a range, and no field that a list's struct never had", async () => {
  const { value } = await read(table("indexed.parquet"));
  assert.deepEqual(value.map(Object.values), [
    ["10", '{"a":1,"b":null}', '[{"type":"contains","value":"x"}]'],
    ["20", '{"a":2,"b":3}', '[{"type":"length","max":3}]'],
  ]);
});

for (const [extension, other] of [["xlsx", "parquet"], ["parquet", "xlsx"]]) {
  Deno.test(`the program scores .${extension} qrels against a piped .${other} run`, async () => {
    const args = ["retrieval", table(`qrels.${extension}`), "-", "--metrics", "mrr"];
    const { result } = await evalsmithJson(args, { input: Deno.readFileSync(table(`run.${other}`)) });
    assert.equal(result.retrieval.metrics.mrr, 0.75);
  });

  Deno.test(`sweep questions are read from .${extension}`, async () => {
    const questions = await loadQuestions(pathSource(table(`questions.${extension}`)));
    assert.deepEqual(questions.map(({ id, question, tags }) => [id, question, tags]), [
      ["1", "Why?", ["a", "b"]],
      ["2", "How?", undefined],
    ]);
  });

  Deno.test(`a null output in .${extension} does not pass a reversed check`, async () => {
    const [golden, answered, unanswered] = ["golden", "answered", "unanswered"].map((name) =>
      table(`${name}.${extension}`)
    );
    const run = (candidate) => evalsmith(["prompts", golden, answered, candidate]);
    assert.equal((await run(answered)).code, 0);
    const { code, stdout, stderr } = await run(unanswered);
    assert.notEqual(code, 0);
    assert.match(stdout + stderr, /missing|no output/i);
  });
}

Deno.test("Parquet's bytes of a fixed length are text, or else hexadecimal", async () => {
  assert.deepEqual((await read(table("fixed.parquet"))).value.map(({ id }) => id), ["ab12", "ff000102"]);
});

Deno.test("a float32 has the digits that CSV gives it, in a list too, and a double keeps its own", async () => {
  assert.deepEqual((await read(table("floats.parquet"))).value.map(Object.values), [
    ["0.1", "0.10000000149011612", '[{"id":123456792,"score":0.7}]'],
    ["-1.2345679e-7", "0.5", "[]"],
    ["", "1", ""],
  ]);
});

Deno.test("a far cell that has a format and no value is no part of the table", async () => {
  const far = '<row r="1000000"><c r="WQJ1000000" s="0"/></row></sheetData>';
  using dir = folder({
    a: edited("golden.xlsx", "xl/worksheets/sheet1.xml", (xml) => xml.replace("</sheetData>", far)),
  });
  assert.equal(await readText(pathSource(dir.file("a"))), await readText(pathSource(table("golden.xlsx"))));
});

Deno.test("a cell gets no text but its own, and one whose text is lost is refused", async () => {
  using dir = folder();
  const withCell = (cell) => {
    const rows = `<sheetData><row r="1">${cell}<c r="B1"><v>1</v></c></row></sheetData>`;
    const book = edited(
      "golden.xlsx",
      "xl/worksheets/sheet1.xml",
      (xml) => xml.replace(/<sheetData>.*<\/sheetData>/s, rows),
    );
    return readText(pathSource(dir.write("a", book)));
  };
  assert.equal(await withCell('<c r="A1" t="s"></c>'), ",1\n");
  assert.equal(
    await withCell('<c r="A1" t="inlineStr"><is><t>東</t><rPh sb="0"><t>ヒガシ</t></rPh></is></c>'),
    "東,1\n",
  );
  await assertInputError(() => withCell('<c r="A1" t="s"><v>999</v></c>'), /damaged/);
});
