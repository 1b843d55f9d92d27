providers: { local: { base_url: "http://localhost:18791/v1" } }
retrieval: { qrels: labels.csv, run: run.json }
agent: { cases: agent.yaml, order: lax, forbid: [delete_*] }
prompts:
  golden: golden.yaml
  baseline: { model: { id: small }, prompt: old.txt, context: "{{input}}" }
  candidate: { model: { id: small }, prompt: new.txt, context: "{{input}}" }
  judge: { enabled: true }
