# Asks a running system, and checks its passages, calls, answer and speed together. It needs no key:
#   evalsmith run live/evalsmith.yaml --live
name: live assistant

cases: cases.yaml
target: { command: [evalsmith, example-app, app.mjs] }
# Your own system, as a program or as a service:
# target: { command: [python, app.py] }
# target: { http: { url: "${APP_URL}", body: { message: "{{input}}" } }, pick: { output: answer, retrieved: sources } }

forbid: [delete_*]
gates: { recall@3: 0.8 }
ceilings: { latency_p95_s: 2, context_chars: 1000 }
