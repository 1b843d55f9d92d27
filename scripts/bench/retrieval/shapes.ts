import type { Shape } from "./inputs.ts";

export const MARCO: Shape = { name: "marco", queries: 6980, depth: 1000, judged: 2 };

const hex = (number: number, salt: number): string => (Math.imul(number, salt) >>> 0).toString(16).padStart(8, "0");

function uuid(number: number): string {
  const digits = [0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f].map((salt) => hex(number, salt)).join("");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Inputs unlike the headline one, by what they are called in the table. */
export const VARIED: Record<string, Shape> = {
  "Small run, 50 x 100": { name: "small", queries: 50, depth: 100, judged: 50 },
  "URL ids, 2,000 x 1,000": {
    ...MARCO,
    name: "urls",
    queries: 2000,
    docId: (number) => `https://docs.example.com/knowledge-base/articles/${number % 97}/page-${number}.html#section-2`,
  },
  "UUID ids, 2,000 x 1,000": { ...MARCO, name: "uuids", queries: 2000, docId: uuid },
  "Dense qrels, 2,000 x 1,000 with 400 judged": { ...MARCO, name: "dense", queries: 2000, judged: 500 },
  "100,000 queries x 10": { name: "wide", queries: 100_000, depth: 10, judged: 2 },
  "17-digit scores with exponents, 2,000 x 1,000": {
    ...MARCO,
    name: "exponents",
    queries: 2000,
    score: (value) => (value / 1e5).toExponential(16).replace(/-(\d)$/, "-0$1"),
  },
};

/** The shapes that have a target, again at the size of the headline run, where start-up counts for less. */
export const FULL_SIZE: Record<string, Shape> = Object.fromEntries(
  Object.entries(VARIED).filter(([, { queries }]) => queries === 2000).map(([work, shape]) => [
    work.replace("2,000", "6,980"),
    { ...shape, name: `${shape.name}-full`, queries: MARCO.queries },
  ]),
);
