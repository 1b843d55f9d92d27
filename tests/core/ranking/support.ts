import { evaluateRetrieval } from "../../../core/results/retrieval/evaluate.ts";

export const textSource = (name, content) => ({
  kind: "text",
  name,
  text: typeof content === "string" ? content : JSON.stringify(content),
});

export function score(qrels, run, options = {}) {
  return evaluateRetrieval({ qrels: textSource("qrels", qrels), run: textSource("run", run), ...options }, [], {});
}

export const ALL_METRICS = [
  "recall@3",
  "precision@5",
  "ndcg@4",
  "ndcg@100",
  "hit_rate@2",
  "mrr",
  "mrr@3",
  "map",
  "map@4",
  "r_precision",
  "bpref",
  "judged@5",
];

const utf8 = (text) => new TextEncoder().encode(text);

function byBytes(a, b) {
  const [x, y] = [utf8(a), utf8(b)];
  const at = x.findIndex((byte, index) => byte !== y[index]);
  return at < 0 || at >= y.length ? x.length - y.length : x[at] - y[at];
}

/** The definitions, written plainly: sort everything, then walk down the list. */
export function referenceScores(grades, rows, level) {
  const sorted = rows.toSorted((a, b) => b.score - a.score || byBytes(b.doc, a.doc));
  const ranking = [...new Set(sorted.map((row) => row.doc))].map((doc) => grades.get(doc) ?? -1);
  const isRelevant = (grade) => level === undefined ? grade > 0 : grade >= level;
  const all = [...grades.values()].filter((grade) => grade >= 0);
  const relevant = all.filter(isRelevant).length;
  const nonRelevant = all.length - relevant;
  const hits = (k) => ranking.slice(0, k).filter(isRelevant).length;
  const share = (sum) => relevant ? sum / relevant : 0;
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const dcg = (list, k) => sum(list.slice(0, k).map((grade, at) => Math.max(grade, 0) / Math.log2(at + 2)));
  const ndcg = (k) => dcg(ranking, k) / dcg(all.toSorted((a, b) => b - a), k);
  const mrr = (k) => hits(k) ? 1 / (ranking.findIndex(isRelevant) + 1) : 0;
  const map = (k) =>
    share(sum(ranking.slice(0, k).map((grade, at) => isRelevant(grade) ? hits(at + 1) / (at + 1) : 0)));
  const preference = (grade, at) => {
    const above = ranking.slice(0, at).filter((other) => other >= 0 && !isRelevant(other)).length;
    return !isRelevant(grade) ? 0 : above === 0 ? 1 : 1 - Math.min(above, relevant) / Math.min(relevant, nonRelevant);
  };
  return {
    "recall@3": share(hits(3)),
    "precision@5": hits(5) / 5,
    "ndcg@4": ndcg(4),
    "ndcg@100": ndcg(100),
    "hit_rate@2": Number(hits(2) > 0),
    mrr: mrr(Infinity),
    "mrr@3": mrr(3),
    map: map(Infinity),
    "map@4": map(4),
    r_precision: share(hits(relevant)),
    bpref: share(sum(ranking.map(preference))),
    "judged@5": ranking.slice(0, 5).filter((grade) => grade >= 0).length / 5,
  };
}

const cell = (text) => /[",\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
const asciiJson = (text) =>
  JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const record = ({ query, doc, score }) => `{"qid": ${asciiJson(query)}, "docno": ${asciiJson(doc)}, "score": ${score}}`;

/** Writes rows of `{query, doc, score}` in each scored format. */
export const RUN_WRITERS = {
  trec: (rows) => rows.map(({ query, doc, score }) => `${query} Q0 ${doc} 0 ${score} tag\n`).join(""),
  csv: (rows) =>
    `qid,docno,score\r\n${rows.map(({ query, doc, score }) => `${cell(query)},${cell(doc)},${score}\r\n`).join("")}`,
  jsonl: (rows) => rows.map(record).join("\n"),
  records: (rows) => `[\n${rows.map(record).join(",\n")}\n]`,
  nested: (rows) =>
    `{${
      [...Map.groupBy(rows, (row) => row.query)].map(([query, own]) =>
        `${asciiJson(query)}: {${own.map(({ doc, score }) => `${asciiJson(doc)}: ${score}`).join(", ")}}`
      ).join(",\n")
    }}`,
};
