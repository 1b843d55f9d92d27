import assert from "node:assert/strict";
import * as fc from "fast-check";
import { scanDecimal } from "../../../core/ranking/scan/decimal.ts";
import { SEEDED } from "../../support/assert.ts";

function scan(text) {
  const into = new Float64Array(1);
  return scanDecimal(new DataView(new TextEncoder().encode(`${text}    `).buffer), 0, into, 0) === text.length
    ? into[0]
    : undefined;
}

Deno.test("a number that the fast reader accepts is the double that Number gives", async () => {
  const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0123456789"), maxLength, size: "max" });
  const typed = fc.tuple(
    fc.constantFrom("", "-"),
    digits(12),
    fc.constantFrom(".", ""),
    digits(21),
    fc.constantFrom("", "e-05", "e-19", "e-30", "E+2", "e3", "e"),
  )
    .map((parts) => parts.join(""));
  const printed = fc.tuple(fc.integer(), fc.integer({ min: 1 }), fc.integer({ min: 15, max: 20 }))
    .map(([a, b, precision]) => (a / b).toPrecision(precision));
  await fc.assert(
    fc.property(fc.oneof(typed, printed), (text) => {
      const value = scan(text);
      if (value !== undefined) assert.equal(value, Number(text));
    }),
    { ...SEEDED, numRuns: 30_000 },
  );
});

Deno.test("the fast reader takes what retrievers print, and leaves exact ties to Number", () => {
  for (
    const text of [
      "7",
      "4294967296",
      "429496729.6",
      "15.780599594116211",
      "-0.8909168243408203",
      "3.0517578125000001e-05",
      "1.1920928955078125e-07",
      "2.5e-40",
    ]
  ) {
    assert.equal(scan(text), Number(text));
  }
  assert.equal(scan("9007199254740993"), undefined);
});
