# Local models, with no key. Pull the three models with Ollama, then:
#   evalsmith sweep --config sweep/ollama.yaml
# Start Ollama with OLLAMA_CONTEXT_LENGTH=16384 or more: its default drops the start of a long conversation.
providers:
  ollama: { base_url: "http://localhost:11434/v1" }

mcp:
  stdio: { command: evalsmith, args: [example-server] }

models:
  - id: qwen2.5:3b
  - id: llama3.2:3b

judge: { id: "llama3.1:8b" }

# One task at a time, as the models share one machine.
run: { concurrency: 1, request_timeout_s: 300 }

profiles:
  - name: plain
    questions: plain.questions.json
    system_prompt: You answer questions about Fernleaf. Search the help centre first, then answer briefly.
    dimensions:
      - { name: faithfulness, description: Every claim is supported by the tool results. }
