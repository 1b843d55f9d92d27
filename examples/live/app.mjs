// A small support assistant: it searches the help centre, and answers from the best article.
// It reads {id, input} lines and prints an output line for each, as your own system would. Node runs it too.
import { readFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

const articles = JSON.parse(readFileSync("../rag/corpus.json", "utf8"));

function wordsOf(text) {
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  return new Set(words.map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, "")));
}

const indexed = articles.map((article) => ({ article, words: wordsOf(`${article.title} ${article.text}`) }));

// A word counts for more the fewer articles have it.
function weightOf(word) {
  return Math.log(indexed.length / indexed.filter(({ words }) => words.has(word)).length);
}

function search(query) {
  const scored = indexed.map(({ article, words }) => {
    const shared = [...wordsOf(query)].filter((word) => words.has(word));
    return { article, score: shared.reduce((sum, word) => sum + weightOf(word), 0) };
  });
  // To break the retriever, swap a and b in the comparison.
  scored.sort((a, b) => b.score - a.score);
  return scored.slice(0, 3).map(({ article }) => article);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, input } = JSON.parse(line);
  const started = performance.now();
  const retrieved = search(input);
  const output = `From "${retrieved[0].title}": ${retrieved[0].text}`;
  const trace = [{ tool: "search_articles", args: { query: input } }];
  console.log(JSON.stringify({ id, output, retrieved, trace, latency_s: (performance.now() - started) / 1000 }));
}
