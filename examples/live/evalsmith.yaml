# Asks a running system, here the example server's search. It needs no key and nothing else installed:
#   evalsmith run live/evalsmith.yaml --live
name: live search

retrieval:
  qrels: ../rag/qrels.json
  queries: ../rag/queries.json
  run:
    mcp: { stdio: { command: evalsmith, args: [example-server] } }
    tool: search_articles
    args: { query: "{{input}}", limit: 10 }
  # Your own retriever, as a program or as a service:
  # run: { command: [python, search.py] }
  # run: { http: { url: "${SEARCH_URL}", body: { query: "{{input}}" } }, pick: hits.hits }

gates:
  recall@10: 0.6
