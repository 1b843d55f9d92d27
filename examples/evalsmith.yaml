# The help centre of Fernleaf, a fictional note-taking app. Paths are relative to this file.
# The relevance grades are model-labelled. The hybrid runs, the trace and the outputs are written to illustrate.
name: support-assistant

retrieval:
  qrels: rag/qrels.json
  run: rag/hybrid.json
  queries: rag/queries.json # The questions and their tags.
  corpus: rag/corpus.json # The articles, for excerpts.
  k: [1, 3, 5, 10]

compare:
  metric: ndcg@5
  configs:
    - { name: bm25, run: rag/bm25.json }
    - { name: hybrid, run: rag/hybrid.json }
    - { name: hybrid+rerank, run: rag/hybrid-rerank.json }
  bootstrap: { samples: 2000, seed: 42, confidence: 0.95 }

agent:
  trace: agent/trace.json
  expected: agent/expected.json
  order: strict

prompts:
  golden: prompts/golden.json
  baseline: prompts/baseline.json
  candidate: prompts/candidate.json # Try prompts/candidate-regressed.json to see a failure.
  judge: { enabled: false }

gates:
  recall@5: 0.8
  ndcg@5: 0.75
  tool_calls: 1.0
  prompt_pass_rate: 1.0
