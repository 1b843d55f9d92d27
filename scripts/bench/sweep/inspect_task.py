"""The benchmark's sweep in Inspect AI. Usage: inspect_task.py URL QUESTIONS CONCURRENCY LOG_DIR"""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import mcp_connection, mcp_server_http

url, questions, concurrency, log_dir = sys.argv[1:]
server = mcp_server_http(name="bench", url=f"{url}/mcp")


@solver
def with_tools():
    """Keeps one connection for a whole sample, as Inspect's own agent does."""

    async def solve(state, generate_reply):
        async with mcp_connection(server):
            return await generate()(await use_tools(server)(state, generate_reply), generate_reply)

    return solve


samples = [Sample(input=f"Question {index}?", target="refunds") for index in range(int(questions))]
(log,) = eval(
    Task(dataset=samples, solver=with_tools(), scorer=includes()),
    model="openai-api/bench/model",
    model_base_url=f"{url}/v1",
    model_args={"api_key": "unused"},
    max_connections=int(concurrency),
    log_dir=log_dir,
    display="none",
)
if log.status != "success" or log.results.scores[0].metrics["accuracy"].value != 1:
    sys.exit(f"the task did not succeed: {log.error}")
