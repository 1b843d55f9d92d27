"""Scores a run with one Python peer and prints its MAP. Usage: peers.py PEER QRELS RUN..."""
import gzip
import json
import sys

peer, qrels_path, *run_paths = sys.argv[1:]
run_path = run_paths[0]


def with_pytrec_eval():
    import pytrec_eval

    with open(qrels_path) as file:
        qrels = pytrec_eval.parse_qrel(file)
    # It parses TREC only, so the other forms come through the standard library in the plainest way.
    with (gzip.open if run_path.endswith(".gz") else open)(run_path, "rt") as file:
        if run_path.endswith(".json"):
            run = json.load(file)
        elif run_path.endswith(".jsonl"):
            run = {}
            for row in map(json.loads, file):
                run.setdefault(row["query_id"], {})[row["doc_id"]] = row["score"]
        elif run_path.endswith(".csv"):
            import csv

            run, rows = {}, csv.reader(file)
            next(rows)
            for query, doc, score in rows:
                run.setdefault(query, {})[doc] = float(score)
        else:
            run = pytrec_eval.parse_run(file)
    scores = pytrec_eval.RelevanceEvaluator(qrels, {"map", "recip_rank", "ndcg_cut.10", "recall.1000"}).evaluate(run)
    return sum(query["map"] for query in scores.values()) / len(scores)


def with_ir_measures():
    from ir_measures import AP, RR, R, calc_aggregate, nDCG, read_trec_qrels, read_trec_run

    return calc_aggregate([AP, RR, nDCG @ 10, R @ 1000], read_trec_qrels(qrels_path), read_trec_run(run_path))[AP]


def with_ranx():
    from ranx import Qrels, Run, evaluate

    run = Run.from_file(run_path, kind="json" if run_path.endswith(".json") else "trec")
    return evaluate(Qrels.from_file(qrels_path, kind="trec"), run, ["map", "mrr", "ndcg@10", "recall@1000"])["map"]


def with_ranx_compare():
    from ranx import Qrels, Run, compare

    runs = [Run.from_file(path, kind="trec", name=path) for path in run_paths]
    report = compare(Qrels.from_file(qrels_path, kind="trec"), runs, ["map"], stat_test="fisher", n_permutations=10_000)
    return max(scores["map"] for scores in report.results.values())


print("map all", globals()[f"with_{peer}"]())
