import type { ReadResourceResult, Resource, ResourceTemplate } from "@modelcontextprotocol/sdk/types";
import { InputError, quote } from "../core/base/error.ts";
import { suggest } from "../core/base/suggest.ts";
import { SUITE_FILES } from "../examples/suite_files.ts";

const EXAMPLES: Record<string, readonly [path: string, description: string]> = {
  "rag-corpus": ["rag/corpus.json", "The help-centre articles that the example runs retrieve."],
  "rag-queries": ["rag/queries.json", "The text of each example query."],
  "rag-qrels": ["rag/qrels.json", "Relevance grades for the example queries: an example of qrels."],
  "rag-run-bm25": ["rag/bm25.json", "A run from keyword search."],
  "rag-run-hybrid": ["rag/hybrid.json", "A run from hybrid search."],
  "rag-run-hybrid-rerank": ["rag/hybrid-rerank.json", "A run from hybrid search with a reranker."],
  "agent-trace": ["agent/trace.json", "The tool calls of an agent that handles a refund."],
  "agent-expected": ["agent/expected.json", "The calls expected of that agent, with argument matchers."],
  "prompts-golden": ["prompts/golden.json", "Prompt cases and their checks: an example of a golden set."],
  "prompts-baseline": ["prompts/baseline.json", "The current prompt's output for each case."],
  "prompts-candidate": ["prompts/candidate.json", "A new prompt's outputs, with no regression."],
  "prompts-candidate-regressed": ["prompts/candidate-regressed.json", "A new prompt's outputs, with regressions."],
  "suite": ["evalsmith.yaml", "The example suite, which run_suite runs in a project that has none."],
};

export const exampleUri = (name: string): string => `evalsmith://examples/${name}`;

export const RESOURCE_LIST: Resource[] = Object.entries(EXAMPLES).map(([name, [path, description]]) => ({
  uri: exampleUri(name),
  name,
  description,
  mimeType: path.endsWith(".yaml") ? "application/yaml" : "application/json",
}));

export const RESOURCE_TEMPLATE: ResourceTemplate = {
  uriTemplate: exampleUri("{name}"),
  name: "examples",
  description: "Example data. The text of each can be passed to a tool as it is.",
};

export function readResource(uri: string): ReadResourceResult {
  const resource = RESOURCE_LIST.find((known) => known.uri === uri);
  if (!resource) {
    const remedy = suggest(uri.replace(exampleUri(""), ""), Object.keys(EXAMPLES));
    throw new InputError(`unknown resource ${quote(uri)}. Use ${RESOURCE_TEMPLATE.uriTemplate}. ${remedy}`);
  }
  return { contents: [{ uri, mimeType: resource.mimeType, text: SUITE_FILES[EXAMPLES[resource.name][0]] }] };
}
