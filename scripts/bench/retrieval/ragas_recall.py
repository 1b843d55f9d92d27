"""Usage: ragas_recall.py LABELS RUN COUNT. Prints the seconds that Ragas takes to read and score COUNT queries."""
import asyncio
import itertools
import json
import sys
import time

from ragas import SingleTurnSample
from ragas.metrics import NonLLMContextRecall


async def main(labels, run, count):
    metric = NonLLMContextRecall()
    started = time.perf_counter()
    for label, hits in itertools.islice(zip(open(labels), open(run)), int(count)):
        sample = SingleTurnSample(
            reference_contexts=json.loads(label)["snippets"],
            retrieved_contexts=[hit["text"] for hit in json.loads(hits)["retrieved"]],
        )
        await metric.single_turn_ascore(sample)
    print(time.perf_counter() - started)


asyncio.run(main(*sys.argv[1:]))
