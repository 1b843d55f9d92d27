import { Random } from "../../../core/stats/random.ts";
import { cachedInput } from "../peers.ts";

/** A synthetic collection. The same shape and seed give the same documents in every format. */
export interface Shape {
  name: string;
  queries: number;
  depth: number;
  /** Judgments per query, about half of them on retrieved documents. */
  judged: number;
  docId?: (number: number) => string;
  score?: (value: number) => string;
}

interface Entry {
  query: string;
  doc: string;
  rank: number;
  score: string;
}

interface Form {
  open?: string;
  line(entry: Entry, isFirst: boolean, depth: number): string;
  close?: string;
}

const FORMS = {
  trec: { line: ({ query, doc, rank, score }) => `${query} Q0 ${doc} ${rank} ${score} bench\n` },
  "tabs.trec": { line: ({ query, doc, rank, score }) => `${query}\tQ0\t${doc}\t${rank}\t${score}\tbench\r\n` },
  csv: { open: "query_id,doc_id,score\n", line: ({ query, doc, score }) => `${query},${doc},${score}\n` },
  jsonl: { line: ({ query, doc, score }) => `{"query_id": "${query}", "doc_id": "${doc}", "score": ${score}}\n` },
  json: {
    open: "{",
    line: ({ query, doc, rank, score }, isFirst, depth) =>
      `${isFirst ? "" : ", "}${rank === 1 ? `"${query}": {` : ""}"${doc}": ${score}${rank === depth ? "}" : ""}`,
    close: "}\n",
  },
} satisfies Record<string, Form>;

export type RunForm = keyof typeof FORMS | "trec.gz" | "shuffled.trec";

const COLLECTION = 8_841_823;

export function qrelsFile(shape: Shape): Promise<string> {
  return cachedInput(`${shape.name}.qrels`, (path) =>
    writeLines(
      path,
      function* () {
        const random = new Random(1);
        const words = new Uint32Array(shape.judged);
        for (let query = 0; query < shape.queries; query++) {
          random.fill(words);
          // Squaring puts more of the judged documents near the top, as real runs do.
          const slots = new Set(Array.from(words, (word) => Math.floor((word / 2 ** 32) ** 2 * 2 * shape.depth)));
          yield [...slots].map((slot, index) => `${queryId(query)} 0 ${docId(shape, query, slot)} ${(index + 1) % 4}\n`)
            .join("");
        }
      }(),
    ));
}

/** Runs of different `seed` retrieve the same documents in somewhat different orders. */
export function runFile(shape: Shape, form: RunForm, seed = 0): Promise<string> {
  return cachedInput(`${shape.name}-${seed}.${form}`, async (path) => {
    if (form !== "trec.gz" && form !== "shuffled.trec") return writeLines(path, runText(shape, FORMS[form], seed));
    const plain = await runFile(shape, "trec", seed);
    if (form === "shuffled.trec") return writeLines(path, shuffled((await Deno.readTextFile(plain)).split(/^/m)));
    await Deno.writeFile(path, (await Deno.open(plain)).readable.pipeThrough(new CompressionStream("gzip")));
  });
}

function* runText(shape: Shape, { open = "", line, close = "" }: Form, seed: number): Generator<string> {
  const { queries, depth, score = (value) => value.toFixed(6) } = shape;
  const random = new Random(seed + 2);
  const words = new Uint32Array(depth);
  yield open;
  for (let query = 0; query < queries; query++) {
    random.fill(words);
    const scored = Array.from(words, (word, slot) => ({ slot, value: 30 / (1 + 2 * slot / depth) + word / 2 ** 30 }));
    yield scored.sort((a, b) => b.value - a.value).map(({ slot, value }, index) => {
      const entry = { query: queryId(query), doc: docId(shape, query, slot), rank: index + 1, score: score(value) };
      return line(entry, query + index === 0, depth);
    }).join("");
  }
  yield close;
}

function queryId(query: number): string {
  return String(query * 157 + 2);
}

function docId({ docId = String }: Shape, query: number, slot: number): string {
  return docId((query * 1_000_003 + slot * 2_750_159) % COLLECTION);
}

function* shuffled(lines: string[]): Generator<string> {
  const words = new Uint32Array(lines.length);
  new Random(3).fill(words);
  lines.forEach((line, index) => {
    const other = words[index] % (index + 1);
    [lines[index], lines[other]] = [lines[other], line];
  });
  for (let at = 0; at < lines.length; at += 10_000) yield lines.slice(at, at + 10_000).join("");
}

export function writeLines(path: string, parts: Iterable<string>): Promise<void> {
  return Deno.writeTextFile(path, ReadableStream.from(parts));
}
