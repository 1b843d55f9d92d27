providers: { local: { base_url: "http://localhost:18791/v1" } }
mcp: { stdio: { command: evalsmith, args: [example-server] } }
models: [{ id: small }]
judge: { id: large }
profiles:
  - { name: plain, questions: questions.yaml, system_prompt: Search first., forbid: [get_*], dimensions: [{ name: quality }] }
