"""Scores a TREC run with metrics.sql and prints each mean. Usage: with_duckdb.py QRELS RUN"""
import sys
from pathlib import Path

import duckdb

qrels, run = sys.argv[1:]
duckdb.execute("SET enable_progress_bar = false")
result = duckdb.execute(Path(__file__).with_name("metrics.sql").read_text(), {"qrels": qrels, "run": run})
for (name, *_), value in zip(result.description, result.fetchone()):
    print(name, "all", value)
