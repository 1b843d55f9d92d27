"""Usage: peer.py CASES MODE. Prints how many cases agentevals passes."""

import json
import sys

from agentevals.trajectory.match import create_trajectory_match_evaluator

path, mode = sys.argv[1:]
evaluate = create_trajectory_match_evaluator(trajectory_match_mode=mode, tool_args_match_mode="superset")


def reference(expected):
    for call in expected:
        function = {"name": call["tool"], "arguments": json.dumps(call["args"])}
        yield {"role": "assistant", "content": "", "tool_calls": [{"function": function}]}
        yield {"role": "tool", "content": ""}


with open(path) as lines:
    cases = map(json.loads, lines)
    print(sum(evaluate(outputs=c["trace"], reference_outputs=list(reference(c["expected"])))["score"] for c in cases))
