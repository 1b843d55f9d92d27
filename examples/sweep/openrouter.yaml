# A wider sweep through OpenRouter, which reports each reply's cost:
#   evalsmith sweep --config sweep/openrouter.yaml --max-cost 2
providers:
  openrouter:
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
    extra_headers: { X-Title: evalsmith }
    concurrency: 8

mcp:
  stdio: { command: evalsmith, args: [example-server] }
  tools: [search_articles]

models:
  # One model at two settings. Models get retired: `evalsmith pricing` lists the current ids.
  - { id: &model openai/gpt-6-luna, label: low effort, params: { reasoning: { effort: low } } }
  - { id: *model, label: high effort, params: { reasoning: { effort: high } } }
  # A router. The results say which models it chose.
  - id: openrouter/auto

judge:
  id: anthropic/claude-haiku-4.5
  preamble: You review the answers of a software company's support desk.

run: { concurrency: 8, repeats: 3 }

profiles:
  - name: plain
    questions: plain.questions.json
    system_prompt: You answer questions about Fernleaf. Search the help centre first, then answer briefly.
    dimensions:
      - { name: faithfulness, description: Every claim is supported by the tool results. }
