# The sweep behind the results in this folder. Each model ran as Q8_0 on a CPU, in its own llama.cpp server:
#   llama-server -m MODEL.gguf --alias NAME --port PORT --jinja --chat-template-file tools.jinja
providers:
  larger: { base_url: "http://127.0.0.1:18761/v1" }
  smaller: { base_url: "http://127.0.0.1:18762/v1" }

mcp:
  stdio: { command: evalsmith, args: [example-server] }
  tools: [search_articles]

models:
  - { id: SmolLM2-360M-Instruct, provider: larger, params: { max_tokens: 100 } }
  - { id: SmolLM2-135M-Instruct, provider: smaller, params: { max_tokens: 100 } }

judge: { id: SmolLM2-360M-Instruct, provider: larger, params: { max_tokens: 150 } }

run: { max_tool_iterations: 2, temperature: 0, concurrency: 1, request_timeout_s: 300 }

profiles:
  - name: plain
    questions: ../plain.questions.json
    system_prompt: You answer questions about Fernleaf. Search the help centre first, then answer briefly.
    dimensions:
      - { name: faithfulness, description: Every claim is supported by the tool results. }
